"""Words that any request may have, whatever it is about. A few dozen lessons are too few to show which those are."""

_GRAMMAR = """
above across again against ago almost along already although always am among another any anybody anyone anything
anyway around away back because behind being below between both cannot couldn d didn doesn doing don done down during
each either else enough etc even ever every everything few further hasn haven having here him however instead isn
itself just least less let ll m many may maybe might more most much must myself neither never no none nor not nothing
now off often once one only onto other otherwise out over own per perhaps quite rather re really same several shall
shouldn since some somehow something sometimes soon still such t three through thus together too two under unless
until up upon ve very via wasn well whatever whether whole within without won wouldn yet
"""
_TALK = """
actually ah awesome basically cool currently fine good great hello hey hi hmm just kind nice oh ok okay perfect please
probably right sorry sure thank thanks yeah yep yes
"""
_REQUESTS = """
able add ahead allow answer appear apply ask bad based begin best better big bit bring call came case change check
clear come complete consider continue correct create current day decide different easy end ensure example existing
expect explain far feel file find finish first fix follow found full get give go goes gone got guess happen hard help
high idea implement important include issue keep know large last later leave like little long look lot low made main
make mean mind move need new next old open part place plan point possible previous problem proceed project put
question read ready real reason remove result run said saw say see seem seen set show simple small start step stop
stuff suggest take task tell thing think thought time today told took try turn understand update use used user want
way went wish wonder work write wrong
"""
_PROGRAMMING = "branch bug code commit error fail git md merge pass push src test"
_SPANISH = """
ahora algo antes aqui asi bien cada cambiar cosa crear debe despues entonces eso estan favor gracias hace hacer hola
mismo muy nada necesito nuevo otra otro puede puedes quiero sin solo tambien tiene toda todo todos usar vale vamos ver
"""
EVERYDAY_WORDS = f"{_GRAMMAR} {_TALK} {_REQUESTS} {_PROGRAMMING} {_SPANISH}".split()
