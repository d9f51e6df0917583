"""Everyday typing habits. Unlike shared habits, they are fixed beforehand, so they show differences too."""

_NO_LETTER = r"[^\p{L}\p{M}\p{N}_]"  # For RE2's own \b, a word would end at any letter beyond ASCII.
# The words a moderator reads, and an RE2 pattern that finds it in a post.
TYPING_STYLE = {
    "Starts with a capital": r"^[^\p{L}]*\p{Lu}",
    "Ends with a full stop": r"[^.][.。][\s\x{E000}\x{E001}]*$",
    "Commas": r"[\p{L}\p{M}] ?[,،，]",
    "Exclamation marks": r"[!！]",
    "Trailing dots": r"\.\.|…",
    "Space before punctuation": r"[\p{L}\p{M}] [?!,؟،](?:\W|$)",
    "No space after a comma": r"[\p{L}\p{M}][,،]\p{L}",
    "Small “i” for “I”": r"(?:^|\s)i[\s'’]",
    "Drops apostrophes": rf"(?i)(?:^|{_NO_LETTER})(?:dont|cant|didnt|doesnt|isnt|thats|youre|im|ive)(?:{_NO_LETTER}|$)",
    "Emoji or smileys": r"[\x{1F300}-\x{1FAFF}\x{2600}-\x{27BF}]|(?:^|\s)(?:[:;=]-?[()DPp3]|\^_?\^|xD)(?:\s|$)",
}
