"""What surrounds a sign of a change, and so decides whether it counts: fixes, additions, housekeeping."""

from tracker.classify.rules.terms import BEEN, GONE, REMOVE, Cue

# Work that users cannot meet, whatever verb it uses.
HOUSEKEEPING = Cue(
    r"\b(?:tests?|testing|unit ?tests?|ci|cd|docs?|docstrings?|documentation|readme|typos?|comments?"
    r"|lint\w*|examples?|tutorials?|notebooks?|benchmarks?|workflows?|pre-commit|codeowners|todos?"
    r"|type (?:hints?|annotations?)|(?:unused|dead|duplicated?|redundant|unnecessary|unneeded|useless"
    r"|stale|stray|extra|spurious|leftover|superfluous|incorrect|erroneous|dangling|double|unreachable"
    r"|needless|debug|excess\w*|noisy|misleading)|workarounds?|hacks?|mypy|(?<!§ )internal(?:ly)?|overheads?"
    r"|syncs?|synchronizations?|graph breaks?|whitespace|prints?|log (?:spam|messages?|lines?)|copies)\b"
)
ELSEWHERE = Cue(
    r"\b(?:in|from|to|for) (?:the |our )?(?:\S+ )?(?:docs?|documentation|docstrings?|readme|tests?|ci"
    r"|examples?|tutorials?|description)\W*$",
    rf"^(?:{REMOVE}|replace|move)\b.*\bto (?:avoid|fix|prevent|reduce|speed|improve)\b",
    r"\b(?:notes?|messages?) (?:about|on)\b",
    # The project only stops using what another has deprecated.
    r"^(?:replac|appl|updat|fix|avoid|migrat)\w* (?:the )?deprecated\b",
    r"\b(?:re-?added|restored|reinstated)\b(?<!be restored)",
)
HOUSEKEEPING_TAG = Cue(
    r"\b(?:ci|docs?|tests?|testing|chore|style|lint|benchmarks?|examples?|typing|refactor|be)\b"
)
# Taking away a limit gives users more, not less.
RELIEF = Cue(
    rf"\b{REMOVE} (?:[^\s—–-]\S* ){{0,5}}(?:limit(?:ation)?s?|restrictions?|constraints?|need (?:to|for)"
    r"|requirement|warnings?|assert(?:ion)?s?|checks?|pins?|upper bound|caps?|usages?|uses? of|calls? to"
    r"|references?|mentions?|reliance)\b",
    r"\bno longer (?:\w+ly )?(?:crash|fail|hang|leak|error|segfault|deadlock|raise|throw|break|warn|need"
    r"|requir|caus|trigger|graph.break|experimental|necessary|corrupt|overflow|lose|miss|recompil)",
    r"\bnon.breaking\b",
    r"\b(?:not?|without|avoids?|avoiding) (?:a |any )?(?:bc.)?breaking|\bun-?deprecat",
)
# A full sentence about a name is addressed to users, unlike "Remove unused `x`".
ADDRESSED = Cue(
    rf"[§¤]\W*(?:\w+ ){{0,3}}{BEEN} (?:{GONE}|deprecated|renamed)",
    rf"\bapis? (?:in § )?{BEEN} (?:{GONE}|deprecated)",
    rf"^the following\b.*\b{BEEN} (?:{GONE}|deprecated|renamed)|^deprecated?\b",
    rf"\b{BEEN} {GONE} from §",
    r"^removed (?:the )?(?:\w+ and )?(?:unused|redundant|unnecessary|duplicated?) (?:\w+ )?§",
)
FIX = Cue(
    r"^(?:(?:bug ?|hot)?fix(?:e[sd]|ing)?|resolve[sd]?|correct(?:s|ed)?|prevent(?:s|ed)?|avoid(?:s|ed)?"
    r"|revert\w*)\b"
)
ADDITION = Cue(
    r"^(?:add(?:s|ed|ing)?|introduce[sd]?|implement(?:s|ed)?"
    r"|support(?:s|ed)?(?! (?:for|of) .*\b(?:(?:been|is|was|will) (?!added|now avail)|end.of.life"
    r"|eol\b))|new(?! defaults?\b|~\b(?:meaning|semantics)\b)|allow(?:s|ed)?"
    r"|expose[sd]?|feat)\b"
)
REMOVES = Cue(rf"^(?!.*deprecat)(?:{GONE}\b|.*\b{GONE}\W*$)")
NO_ACTION = Cue(r"\bno (?:user )?(?:action|changes?) (?:is |are )?(?:needed|required)")
REASSURES = Cue(
    r"\b(?:is|are|remains?|stays?|still|fully|now) (?:\w+ )?(?:backwards?.)?compatible\b",
    NO_ACTION.source,
    r"\btested (?:with|on|against)\b",
)
SETTLED = Cue(r"^if you previously\b.*\b(?:address|fix|resolv)e[sd]\b|\bis now (?:fixed|resolved)\b")
# What stands under "Security" and changes no code. It reads lower case, and no shape.
PAPERWORK = Cue(r"\bsecurity(?:\.md| polic| guide| doc)|\bspdx\b|\blicen[cs]e (?:headers?|files?)")
# A sentence that gives users more. Only a firm sign of a break counts in it.
GAIN = Cue(
    r"^(?:document(?:s|ed)?|clarif\w+|cover(?:s|ed)|improve[sd]?|speed|sped|optimi[sz]e[sd]?|relax(?:es"
    r"|ed)?|restore[sd]?|ensure[sd]?|handle[sd]?|properly|correctly)\b",
    r"^(?!.*(?:no longer|remov|renam))(?:(?!\bnow\b).)*\b(?:(?:can|may(?= now (?:be"
    r"|use|pass))) (?:also )?now|now possible"
    r"|now (?:also |(?!only)\w+ly )?(?:supports?|supported|works?|allows?|handles?|correctly"
    r"|properly))\b(?! only| rais| thrown?| errors| rejects)",
)
# "The header is removed on a redirect" tells what the code does, and takes nothing from the API.
AT_RUN_TIME = Cue(
    rf"\b(?:when|if|once|unless|where|while|until|in which)\b[^,;)]{{0,120}}\b(?:is|are|was|were"
    rf"|gets?) (?:\w+ly )?(?:{GONE}|moved|merged|replaced|split)\b",
    rf"\b(?:being|not|no longer|only|correctly|properly) (?:be |being )?{GONE}\b",
    rf"\b(?:is|are) (?:now )?(?:{GONE}|moved|merged|split) (?:when|if|once|during)\b",
)
NO_LONGER_FAILS = (
    r"\b(?:instead of|rather than) (?:\w+ and )?"
    r"(?:crash|fail|rais|throw|hang|segfault|erroring)"
)
# One failure in place of another.
STILL_FAILS = Cue(
    NO_LONGER_FAILS,
    r"\b(?:instead of|rather than) (?:an? )?an_error|\ban_error(?: exception)? instead of (?:an? )?[§¤]",
    r"^(?!.*(?:silent|used to|accept)).*\b(?:gracefully|clear(?:er)?|descriptive|informative|helpful"
    r"|meaningful)\b",
    r"\byou (?:may|can) now raise\b|\bwill not (?:raise|throw|fail|error)",
)
# What stops is a fault.
SYMPTOM = Cue(
    r"\bno longer (?:be |gets? )?(?:\w+ly )?(?:ignor|clobber|over-?writ|overlap|leav|lost|drop|risk"
    r"|wait|block"
    r"|inhibit|destroy|mutat|modif|shar|reset|duplicat|truncat|swallow|consider|referenc|filter|skip"
    r"|chang|miss)",
    r"\b(?:wrong|incorrect\w*|invalid|spurious\w*|leaks?|bug|unrelated|unnecessar\w+|accidental\w*)\b",
)

# What makes a pull request's title news for users.
FOR_USERS = Cue(
    r"\bdeprecated (?:\S+ )?(?:§|arg|param|option|flag|field|env|models|method|class|command|apis?\b"
    r"|endpoint)",
    rf"^deprecat\w+ \S|\bbreaking\b|\bnow\b|\b{REMOVE} (?:\S+ ){{0,3}}support\b",
    rf"\b{REMOVE} c?python ?#|\bmin(?:imum)?\b~#|\b{BEEN} (?:{GONE}|deprecated)",
    r"\bdeprecated\W*$",
    r"^(?:\w+ )?(?:chang|switch|set|increas|decreas|updat|flip)\w*\b~\bdefault\b~(?:§|\bfrom\b~\bto\b)",
    r"^defaults? to §|^§~\bdefault|\b§ (?:arg|param|kwarg|keyword|option)",
    r"§ (?:arg(?:ument)?|param(?:eter)?|keyword|option)s? (?:from|of|in) §",
    r"\benv(?:ironment)? var",
)
IMPERATIVE = Cue(
    rf"^(?:\S+: )?(?:{REMOVE}|renam|chang|updat|set|mak|mov|switch|bump|skip|don't|do not|use|replac"
    r"|disabl|enabl|specify)"
)
REFERS_BACK = Cue(r"^(?:this|that|these|it|to|if|for|please|the (?:old|previous)|users?|you)\b")
# An addition that retires something in the same breath.
GIVES_AND_TAKES = Cue(
    r"^add.{0,30}deprecat|^add.*(?:,|\band) deprecat(?:e|es|ing)\b",
    r"^add\w* support~[,;] (?:and )?(?:drop|remov)",
)
# A sentence that announces a release's breaking changes, which other entries then tell.
LEAD_IN = Cue(
    r"^(?:[\w']+ ){0,5}(?:several|some|a few|a number of|the following) (?:\w+ )?breaking changes\b"
    r"(?! (?:to|in|for) (?!this))(?!.*:)",
    r"^breaking changes: this (?:release|version) (?:includes|contains|has)\b",
)
# A pull request's title that names nothing leaves a reader with nothing to look for.
SPECIFIC = Cue(rf"[§#]|\b(?:support|breaking|now|{BEEN})\b|\bfrom\b~\bto\b|^deprecat|^(?:\S+ ){{11}}")
# A deprecation that is only the history of what the entry goes on to tell.
PAST_DEPRECATION = Cue(r"\bha(?:s|ve) been deprecated since\b|\bhad (?:\w+ )?been deprecated\b")
OLD_NAME = Cue(r"\b(?:old|previous|former|original) (?:names?|ones?|paths?|locations?)\b|\balias")
