"""How people phrase a decision or a correction, in English and Spanish."""

from lamina.core.text.regex import regex

_CHOOSING = (
    r"use|go with|go for|switch (?:to|from)|migrate|move (?:to|from)(?! (?:the )?next)|stick (?:with|to)"
    r"|keep(?! \w+ing\b)|drop|adopt|stay (?:with|on)|standardi[sz]e|store|pin|avoid"
)

DECIDES = regex(
    r"(?i)^(?:i think |maybe |now )?(?:let'?s|let us|we(?:'ll| will| should|'re going to| are going to)"
    r"|i(?:'d| would)? (?:want|prefer|like) to|i'd rather) (?:also |just "
    rf"|rather )?(?P<not>not )?(?P<what>(?:{_CHOOSING}) .+)"
)
PICKS = regex(
    r"(?i)^(?:let'?s do|go with|go for|i choose|i pick|i vote for) "
    r"(?P<what>[\w.+#/`-]+(?: [\w.+#/`-]+){0,2}(?:,? (?:because|since|instead) .+)?)\W*$"
)
STATES_A_CHOICE = regex(
    r"(?i)^(?:(?:i|we)(?:'ve| have)? (?:decided|chose|chosen|agreed|settled)|decision:|i prefer"
    r"|we(?:'re| are) (?:dropping|switching|moving to|going with|sticking|migrating|adopting|keeping)"
    r"|(?:no )?(?:vamos a|voy a) (?:usar|utilizar|migrar|cambiar a|mantener|guardar)|(?:vamos|tiramos|seguimos) con"
    r"|usemos|utilicemos|migremos|mantengamos|usaremos|mejor us\w+|me quedo con|nos quedamos con|optamos por|prefiero"
    r"|he decidido|hemos decidido|decid[ií]\w*|decisión:) "
)

SAYS_IT_IS_WRONG = regex(
    r"(?i)^(?:no+,? )?(?:(?:that's|that is|this is|you're|you are) (?:wrong|not right|incorrect)|not like that"
    r"|wrong(?: [\w-]+){0,2}(?=\s*(?:[,.:;!—]|- |$))"
    r"|te equivoca\w+|te has equivocado|así no|eso está mal|eso no es así)\b"
)
SAYS_NO = regex(r"(?i)^(?:no+|nope)\s*[,.!:—-]")
HESITATES = regex(r"(?i)^(?:(?:wait|stop|espera)\s*[,.!:—-]|actually\b|en realidad\b)")
SAYS_WHAT_TO_USE = regex(r"(?i)^(?:(?:we )?use|usa|usamos|utiliza) ")
INSTRUCTS = regex(
    r"(?i)^(?:use|run|put|prefer|keep|avoid|call|write|import|name|store|you (?:can|should|must|need to|have to)"
    r"|we (?:use|prefer|always|never|don't)|usa|utiliza|ejecuta|pon|evita|usamos|debes|tienes que|hay que) "
)
FORBIDS = regex(
    r"(?i)^(?:don'?t|do not|stop \w+ing|no (?:uses|utilices|pongas|hagas|toques|ejecutes|borres|modifiques)) "
    r"(?!worry|bother|mind|know|think|care)"
)
STANDING_RULE = regex(
    r"(?i)^(?:(?:always|never) (?!mind|seen|heard|had|been|thought|knew|happens|the same|\w+ed\b)"
    r"|(?:siempre|nunca) (?!me |se |nos |le |lo mismo|he |había |pasa|es |que )"
    r"|(?:from now on|in (?:the )?future|a partir de ahora|de ahora en adelante),? "
    r"|remember(?: that(?! \w+ (?:we|you|i) )| to|:) |recuerda(?: que)? )"
)
REMEMBER = regex(r"(?i)^(?:remember(?: that| to|:)|recuerda(?: que)?) ")
CONTRASTS = regex(r"(?i)\b(?:instead of|rather than|en vez de|en lugar de)\b|, (?:not|no) (?!sure|yet|really|idea)")
ONLY_NOW = regex(r"(?i)\b(?:for now|right now|yet|this time|anything else|any tools?|por ahora|todavía|de momento)\b")
SMALL_TALK = regex(
    r"(?i)^(?:i|i'm|i'll|i've|it|that|this|thanks?|let'?s|let me|just|leave|go|carry|continue|still|same|nothing"
    r"|no need"
    r"|gracias|déja\w*|sigue|yo|me|eso|ya|nada|solo)\b"
)
