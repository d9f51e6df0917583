"""English words between which a writer chooses with little regard to the subject. A model wrote the lists."""

_ALTERNATIVES = """
youre you+are | im i+am | ive i+have | its it+is | thats that+is | whats what+is | theres there+is | dont do+not
doesnt does+not | didnt did+not | isnt is+not aint | wont will+not | cant cannot can+not | havent have+not
wouldnt would+not | youll you+will | ill i+will | id i+would | theyre they+are | yes aye | ok alright
thanks thank+you cheers tyvm | hi hello hey heya hiya yo howdy hallo hai greetings hola helo
bye cya goodbye ciao see+you gn goodnight good+night | lol haha hehe heh hah lmao rofl hahaha ha hehehe lolz xd hihi
np youre+welcome yw no+problem no+worries no+prob | sorry apologies my+bad | oops whoops woops doh ups
oh ah ahh ohh aha ooh aah oic | hmm hm mm humm umm um uh uhm erm er hrm hum mhm ehm eh | ugh argh meh bah grr sigh
damn darn dang crap shit dammit | wow whoa woah omg | cool nice great awesome sweet neat excellent perfect
guys folks everyone everybody yall people peeps | dude man mate bro buddy sir
anyone anybody someone somebody any+one some+one any+body | nobody noone no+one | because cause since
though although however | maybe perhaps possibly | probably prob likely | really very pretty quite super
going+to gonna | want+to wanna | have+to gotta need+to | kind+of kinda sort+of sorta | a+lot alot lots plenty
a+bit a+little slightly somewhat | dunno dont+know idk no+idea not+sure no+clue | nvm nevermind never+mind nm
anyway anyways anyhow | btw by+the fyi | imo imho in+my | afaik iirc afaict | atm currently right+now at+present
i+think i+guess i+believe i+suppose i+assume i+suspect i+reckon i+bet | seems looks appears sounds
eg for+example for+instance ie such+as | etc so+on ect | also too as+well aswell | just only simply merely
while whilst | toward towards | among amongst | about regarding re concerning
problem issue trouble problems issues | weird strange odd funny | wrong incorrect | big large huge
stuff things | fix solve resolve | get got gotten | try tried trying | exactly indeed correct true agreed
definitely certainly surely def | actually basically essentially | usually normally generally typically
how+do how+can how+to how+would how+could how+should | can+you could+you would+you
does+anyone anyone+know can+anyone can+someone can+somebody could+someone does+anybody anybody+know
you+can you+could you+should you+might you+may you+need you+want you+must | is+there are+there is+it
any+ideas any+idea any+suggestions any+help any+hints any+thoughts any+clue any+pointers any+advice any+tips
i+see got+it gotcha makes+sense understood ic | sec second moment min minute mins minutes | info information
pc computer machine box comp system | app application program programme software | folder directory dir
colour color | favourite favorite | behaviour behavior | realise realize | centre center | learnt learned
recognise recognize | recognised recognized | realised realized | grey gray | email mail
"""
ALTERNATIVES = [
    [choice.replace("+", " ") for choice in choices.split()]
    for line in _ALTERNATIVES.strip().splitlines()
    for choices in line.split(" | ")
]
"""Each is one or two words as they stand in an evened text."""

_CONTRACTIONS = """
dont cant im didnt doesnt isnt wont thats ive youre whats theres wouldnt havent wasnt arent couldnt shouldnt youll its
"""
CONTRACTIONS = _CONTRACTIONS.split()
"""Words that are mostly meant to have an apostrophe."""

CLAUSE_OPENERS = ["but", "so", "and", "because", "if", "which", "or", "then", "i"]
"""Words before which some writers put a comma, and others none."""

_RESPELLINGS = """
you u | your ur yer | are r | yes yeah yep yup yea ya ye yah yeh yeap yess | no nope nah naw | ok okay k kk okey oki
thanks thx ty thanx tnx thnx thks tks thnks thankyou | please pls plz plese | sorry sry srry soz | people ppl
because cuz coz cos bc becuase bcoz becouse | though tho | although altho | through thru | something sth smth somthing
probably prolly probs | really realy rly | until till til untill | about abt | what wat wut wht | the teh | that tht
weird wierd | definitely definately | receive recieve | separate seperate | already allready | whether wether
"""
RESPELLINGS = {
    written: word
    for line in _RESPELLINGS.strip().splitlines()
    for word, *others in map(str.split, line.split(" | "))
    for written in others
}
"""By each chat spelling or common slip, the word that a spelling checker would make of it."""
