"""The `features` settings."""

from pathlib import Path

from pydantic import Field

from samehand.runtime.section import Section


class FeaturesSettings(Section):
    language: str | None = Field(
        None, description="Every account's language, such as `ar`. By default each account's is told from its words."
    )
    word_lists: Path | None = Field(
        None, description="A folder of LANGUAGE/LIST.txt files, which replace built-in lists or add a language."
    )
    models: Path | None = Field(
        None, description="A folder of LANGUAGE.udpipe parsers. By default, the one that `samehand models` fills."
    )
    syntax_words: int = Field(300, ge=0, description="Words parsed per account. 0 leaves syntax out.")
