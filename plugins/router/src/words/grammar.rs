//! English word classes, as far as they tell a name's part in a sentence.

words!(ABBREVIATIONS = "dr mr mrs ms mx prof st vs");
words!(CONJUNCTIONS = "and or & + / n plus and_also as_well_as 和 と");
words!(YOU = "you u ya ye your ur yours you're youre you've youve you'll you'd yourself yourselves y'all yall");
words!(
    /// Only ever the subject of a verb, or as good as.
    SUBJECTS = "i you u ya we they he she y'all yall there anyone anybody someone somebody"
);
words!(
    /// As likely an object as a subject.
    POINTERS = "it this that these those anything everything something everyone"
);
words!(OBJECTS = "me us it this that these those them him her your ur yourself yourselves");
words!(DETERMINERS = "the a an my our your ur his her their its this that these those any some every each another");
words!(
    PREPOSITIONS = "about above after against among around as at before behind below beside besides between by
    despite except for from in inside into like near of off on onto over per re since than through till to toward
    towards under unlike until upon versus via vs w with within without"
);
words!(
    SUBORDINATORS = "if when whenever while because cause cuz bc whether unless although once and or nor but both
    either neither even only not"
);
words!(
    QUESTION_WORDS = "what what's whats what're what'd wat wut why why's why'd how how's hows how'd how're where
    where's wheres where'd when when's whens who who's whos who'd whose which whatcha"
);
words!(
    MODALS = "can could will would shall should may might must can't cant cannot couldn't couldnt won't wont
    wouldn't wouldnt shouldn't shouldnt"
);
words!(IS = "is was isn't isnt wasn't wasnt ain't");
words!(DOES = "does did has had doesn't doesnt didn't didnt hasn't hasnt hadn't");
words!(
    /// These cannot agree with one name.
    PLURAL_AUXILIARIES = "are r were do have am aren't arent weren't werent don't dont haven't havent"
);
words!(
    /// These come between a subject and its verb.
    ADVERBS = "just always never still also already really actually only even often usually sometimes probably prob
    definitely literally basically apparently totally finally kinda sorta once now then almost clearly barely ever
    both all each too seriously honestly somehow maybe sure def lowkey itself herself himself alone rarely here so"
);
words!(
    /// Past tenses that do not end in `-ed` and are not imperatives as well, and chat's verbs without an `is`.
    IRREGULAR_PAST = "agreed ate became began beat bought broke brought built came caught chose drew drove fell felt
    flew forgot fought found froze gave got grew heard held hid hung kept knew led left lost made meant met paid ran
    rang said sang sat saw sent slept sold spent spoke stole stood swore taught thought threw told took understood
    went woke won wore wrote been gonna be_like disagreed"
);
words!(
    /// What a subject can be or do at the end of a short question: "is the build green", "did the tests pass".
    STATES = "up down ready done ok okay fine green red live online offline open safe right correct true wrong good bad
    broken dead alive back here there still yet over stuck slow better worse possible valid pass work fail finish
    run go look make mean seem sound help matter happen exist need"
);
words!(
    /// Verbs that take a person or a bot as their object, apart from those that are known by their ending.
    TRANSITIVE = "ask tell told ping dm message msg call tag mention email text invite add remove kick ban mute unmute
    block restart reboot reset start stop kill disable enable update upgrade deploy install configure fix test try use
    run ran build built make made let have get got give gave show send sent teach taught meet met see saw seen hear
    heard know knew like love hate miss prefer trust believe blame thank need want pick choose chose help remind
    wake woke bring brought find found keep kept leave left take took put set break broke beat replace name rename
    watch follow ignore check contact assign learn write wrote say said says type think thought guess bet wish suppose
    reckon mean meant remember forget forgot recommend consider include be been being it's its that's thats i'm im
    he's she's there's here's where's wheres who's whos what's whats how's hows why's buy bought sell sold poor
    asks tells uses likes loves hates needs wants thinks knows means makes lets let's gets calls beats"
);
words!(
    /// Particles that leave a verb wanting its object.
    PHRASAL_VERBS = "set_up spin_up fire_up boot_up start_up bring_up brought_up look_up hook_up hit_up pick_up
    messed_up setting_up check_out try_out tried_out call_out kick_out figure_out bring_back shut_down take_down"
);
words!(
    /// These come between an article and a name: "the new Ada".
    NAME_ADJECTIVES = "new old real other same latest original actual only usual classic typical beloved own"
);
words!(
    /// One word after these completes a remark: "that's hilarious".
    REMARKS = "that's thats you're youre ur you_are that_is that_was this_is so very pretty super too"
);
words!(GIVING = "give gives gave giving given bring brings brought offer offers call calls called name named");
words!(
    /// Nouns that a name may spell out: "my bot, Ada".
    ROLES = "bot bots agent assistant friend colleague coworker daughter son sister brother wife husband partner mom
    mum dad boss cat dog character language name favorite favourite"
);
words!(
    /// How an aside about a name starts: "Ada, our newest bot, is slow".
    ASIDES = "who which whose the a an our my however though like unlike meanwhile apparently too on for as of"
);
words!(
    /// Names that are also everyday words.
    ORDINARY_NAMES = "ace agent amber angel april archer art ash assistant august autumn bill bishop blaze bob bolt
    bot brook buck buddy butler captain chance charity chase chip chuck clay cliff clover coach cookie coral crystal
    daisy dash dawn dean destiny doc dot drew duke earl echo editor ember eve faith fern flint forge fox frank gene
    ghost ginger glen grace grant guard guide guy harmony hazel heather helper holly honey hope hunter iris ivy jack
    jade joy judge june justice king lance lily link mark mason max may melody mercy miles mod monitor muse nick
    olive oracle page pat patch patience pearl penny pepper pilot ping pip pixel planner prince queen rain raven ray
    reed researcher reviewer rich river rob robin rocky rose ruby rusty sage sandy scout scribe shadow skip sky
    spark spike star stone storm sue summer sunny support tester victor violet wade watch will willow winter writer"
);
words!(FIRST_PERSON = "i i'm i've i'd i'll we we're we've my");
words!(
    /// Verbs that people say without their subject: "Ada, looks like rain".
    ELLIPTICAL = "sounds looks seems feels depends works worked got been doesn't_matter can't_wait won't_work
    didn't_work can't_hear didn't_hear didn't_catch didn't_get"
);
words!(
    /// Outside a question, no clause ends with these.
    NEEDS_OBJECT = "from with about of than by the"
);
words!(SAME_IN_THE_PAST = "put let set read cut hit shut quit");
words!(
    /// After "is the", these describe the name: "Ada is the only one here".
    SINGLES_OUT = "best worst only one first last most least same reason"
);
words!(
    /// More that a subject can be, beside [`STATES`].
    QUALITIES = "late early cold hot warm full empty free long short big small far near close loud quiet clear clean
    cheap expensive hard easy difficult real fake fair enough available necessary important dangerous flat round old
    new on off out gone lost today tomorrow tonight"
);
words!(
    /// Verbs that take no person as a second object.
    ONE_OBJECT = "say think mean want need like see hear know prefer recommend choose pick remember believe use do try"
);
