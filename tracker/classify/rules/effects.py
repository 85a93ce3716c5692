"""What makes a breaking change silent, an error or a matter of platform."""

from tracker.classify.rules.terms import BEEN, GONE, PLATFORM, REMOVE, REQUIREMENT, RESULTS, Cue

# Numbers that move are silent even where the same entry also describes an error.
NUMBERS_MOVE = Cue(
    rf"\b{RESULTS}\b~\b(?:differ|changes? from|(?:will|may|can|might) (?:\w+ )?change|(?:is|are) now(?! req)"
    r"|now follow)",
    rf"\b(?:different|other|new|incorrect|wrong) (?:\w+ ){{0,2}}{RESULTS}",
    rf"\b(?:affects?|changes?|alters?) (?:the )?(?:numerical )?{RESULTS}\b",
    r"\bnumerical(?:ly)? (?:differen|chang)|\bbit.(?:for.bit|wise)\b|\bsame seed\b",
    r"\btype promotion\b|\buninitiali[sz]ed\b",
    r"\bnow\b~\b(?:accumulates?|reduces?|rounds?|splits?|computes?)\b~\b(?:gradients?|precision)",
    r"\b(?:yield|return|produce)\w* nans?\b",
)
NUMBERS_STAY = Cue(
    rf"\b{RESULTS} (?:are|is|remains?|stays?) (?:unchanged|unaffected|identical|the same)",
    r"\b(?:not|n't|never) (?:change|affect|differ)",
)
GRADIENT = Cue(r"\b(?:sub)?gradients?\b|\bderivatives?\b")
DEFAULT = Cue(r"\bdefaults?\b")
GOES_AWAY = Cue(
    rf"\b(?:{REMOVE}|{GONE}|renam\w+|moved?|gone|deprecat\w+|consolidated|replaced|no.op)\b",
    r"->|→|^(?:please )?use\b~\binstead of",
    r"\bno longer (?:be )?(?:support|accept|allowed|availab|export|expos|exist|access|public|takes?\b)",
    r"\bnow private\b",
)
STOPS = Cue(
    r"\b(?:raises?|raising|raised|throws?|thrown|errors?(?: out)?|an_error|fails?|failures?|rejects?"
    r"|rejected)\b",
    r"\bno longer (?:be )?(?:compile|support|accept|allow|availab|export|expos|exist|access|public"
    r"|takes?\b|work|possible|import|ha(?:s|ve) an? §|receives? an? §)",
    r"\bnow an? abstract\b|\bleads? to an overflow\b",
    r"\bcan(?:not| no longer)\b|\b(?:keyword|positional).only\b",
    r"\bmust (?:now|be|accept|pass|provide|implement)\b",
    r"\b(?:now|is|are) (?:required|requires?|private|invisible|mandatory)\b",
    r"\bonly (?:accepts?|supports?|allows?)\b|\baccepts? only\b|\bsignatures?\b",
    r"\bnot (?:\w+ )?(?:support|accept|allow)\w*\b~\bany ?(?:more|longer)\b|\bnow expects?\b",
    r"^ma[kd]es?\b~\b(?:mandatory|required|private)\b",
    r"\bnew interface\b|\bdisallow|\bforbid|\bincompatible\b",
)
FAILS_NOW = Cue(
    r"\b(?:now|will|may|can) (?:\w+ )?(?:raises?|throws?|fails?|errors?)\b",
    r"\bsurface (?:\w+ ){0,2}errors\b|\bunsupported\b",
    r"\b(?:must|need to) (?:\w+ )?(?:update|change|replace) (?:their|your|the) (?:code|calls|imports)",
)
STRICTER = Cue(r"\b(?:constrained|restrict\w*|stricter|allowlist\w*|without fallback)\b")
SHIFTS = Cue(
    r"\bsilently\b(?! (?:ignored|leak|cast))|\bdefaults?\b",
    r"\bnow (?:\w+ )?(?:returns?|uses?|produces?|yields?|saves?|receives?|records?|follows?|computes?)\b",
    r"\b(?:instead of|rather than)\b|\bno longer\b|\bbehaviou?r\b|\bis now\b",
    r"\bare now\b(?! exposed)|\bwill now\b|\bnow \w+s\b",
)
TAKES_AWAY = Cue(
    rf"\b(?:{REMOVE}|{GONE}|renam\w+|consolidated|deprecat\w+|{BEEN} (?:moved|replaced))\b",
    r"^mov(?:e|ed)\b|->|→|^(?:please )?use\b",
)
# A sentence that says what happened, among those that give the background.
STATES_CHANGE = Cue(GOES_AWAY.source, r"\b(?:now|no longer|changed?|switched|updated|default|requires?)\b")
NEWS = Cue(STATES_CHANGE.source, STOPS.source, r"\b(?:will|instead|rather than)\b")
MAY_HURT = Cue(
    NEWS.source, SHIFTS.source, STRICTER.source, r"\b(?:check|validat|enforc|guard|assert|chang|break|must)"
)
# A sentence that leans on the one before it, and says too little by itself.
LEANS_BACK = Cue(
    r"^(?:hence|thus|therefore|so|consequently|previously|before|unlike|now that|otherwise|it|they|their"
    r"|(?:this|that|these|the new) (?!release|version))\b"
)
# Good news, with which an entry may open before it comes to what breaks.
GOOD_NEWS = Cue(r", (?:enabling|allowing|improving|making)\b|\b(?:faster|speeds? up|more efficient)\b")
# In "Defaults to `fused` for PyTorch 3", the platform only says who gets the new default.
CONDITION = Cue(r"(?<=default)(s? (?:to|is|changed)\b.*?) (?:for|on|with|when|if)\b.*")
ABOUT_PLATFORM = Cue(
    rf"{PLATFORM}|{REQUIREMENT}|\bdependenc(?:y|ies)\b",
    r"\b(?:build|compiler|linker) flags?\b|\bbuild (?:cli|scripts?)\b|\brequirements? to\b"
    r"|\bslows? (?:the )?build\b",
    r"\b(?:py)?torch # (?:upgrade|update)|^\w+ # is now required",
    r"\b(?:upgrad|updat|bump)\w* (?:to )?(?:py)?torch\b|\bsupport for (?:\S+ ){1,2}#",
    rf"\b{REMOVE} \S+ # support",
)
PLATFORM_AREA = Cue(
    r"\b(?:releng|release engineering|build|packaging|binaries|installation|dependenc\w+|requirements)\b"
)
ADJUSTS = Cue(
    r"^(?:fix|skip|enabl|disabl|updat|improv|correct|align|use|switch|handl|make|chang|set|don't"
    r"|do not|always)"
)

# A fix that breaks callers does so by giving them something else.
MENDED = Cue(r"\b(?:has|have) been (?:fixed|corrected)\b(?!.*\brequir)")
# A bare title that adjusts something is taken as silent only if that bears on what is computed.
COMPUTATION = Cue(
    r"\b(?:results?|outputs?|precision|gradients?(?! check)|loss|logits|dtypes?|mask\w*"
    r"|initiali[sz]ation|init|weights?|lengths?"
    r"|windows?|pad\w*|crop\w*|resiz\w+|normali[sz]\w+|scal\w+|round\w*|seeds?|sampl\w+|tokens?|timestamps?"
    r"|coordinates?|positions?|embeddings?|rope|forward|order|cache|equivalent|softmax)\b"
)
