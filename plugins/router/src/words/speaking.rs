//! The words with which people turn to someone. In scripts without spaces, each character is a word.

words!(
    /// A name after one of these is spoken to, wherever in the sentence.
    GREETINGS = "hi hii hey heyy heya hiya hello helloo hullo howdy yo oi oy ahoy sup wassup greetings gm gn psst ayo
    good_morning good_afternoon good_evening good_night goodnight bye goodbye cya see_ya see_you hi_there hey_there
    hello_there thanks thank_you thank_u thankyou thx thanx tnx ty tysm tyvm cheers thanks_again thanks_a_lot
    thanks_so_much thank_you_so_much thank_you_very_much please pls plz congrats congratulations welcome_back
    happy_birthday excuse_me hola bonjour salut hallo hej hei ciao olá merci danke gracias grazie obrigado привет
    спасибо 你_好 您_好 嗨 嘿 喂 谢_谢 謝_謝 请_问 こ_ん_に_ち_は お_は_よ_う あ_り_が_と_う ね_え 안_녕
    ส_วั_ส_ดี"
);
words!(
    /// The same, but only at the start of a clause: "morning ada", not "this morning ada".
    HAILS = "morning mornin evening afternoon night nite later dear welcome sorry my_bad attention attn calling paging
    cc listen look come_on c'mon cmon go_on go_ahead hold_on hang_on yes yeah yep yup no nope nah sure agreed exactly
    correct wrong true right nice cool great awesome perfect wow whoa damn dammit ugh bravo well_done well_said
    well_played good_bot bad_bot question_for quick_question_for a_question_for one_for this_one's_for earth_to help"
);
words!(
    /// With one more word, these make a greeting or a compliment: "happy friday", "nice try".
    COMPLIMENTS = "good nice great fair well happy merry excellent solid cool"
);
words!(
    /// These can come before the real start of a sentence.
    FILLERS = "ok okay k kk alright aight so well and but also oh ah um uh umm hmm hm er now then anyway anyways btw
    actually honestly seriously wait lol lmao haha hah omg bruh bro dude man fine plus or hey
    yeah yes no quick_question by_the_way all_right real_quick one_more_thing"
);
words!(
    /// These can come after a name without changing its part.
    TAILS = "lol lmao haha hahaha tho though btw again then buddy mate dear my_friend xd rn asap bot in_here
    in_this_channel in_this_server in_the_channel さ_ん ち_ゃ_ん く_ん さ_ま 様 君 先_生 님 씨 야 아 啊 呀 ค_รั_บ ค_ะ"
);
words!(
    /// After a name, these speak to it even when the name is an everyday word.
    APPEALS = "please pls plz thoughts ideas opinions any_thoughts any_idea any_ideas any_update any_updates any_chance
    any_news any_luck any_suggestions quick_question quick_q got_a_sec got_a_minute got_a_second your_turn your_take
    your_thoughts your_call over_to_you you're_up you_there u_there you_around u_around you_awake you_up u_up you_here
    you_still_there you_got_a_sec you_two you_both you_guys i_need i_want i_have_a_question i've_got_a let's lets wdyt
    wyd hi hey hello thanks thank_you thx ty good_morning status roll_call sound_off 你 您 请 請 帮 幫 在_吗 在_嗎 お_願_い 教_え_て"
);
words!(
    /// After a name that can only be a name, these start a new clause.
    OPENERS = "i i'm im i've ive i'd i'll we we're we've it it's its that's thats there there's theres here's heres this
    that these those the a an my our any anything if yes no sorry sounds_good makes_sense looks_good got_it news
    updates questions suggestions tips oops congrats cheers nothing something everything morning evening good nice
    great ping bring sing got_any ever_been ever_seen ever_heard ever_tried would_love forgot_to_say wondering_if"
);
words!(
    /// Verbs that are an order after any name, even a plural one.
    ORDERS = "add analyse analyze answer assemble brainstorm calculate cancel check choose come compare confirm continue
    convert count create debate debug define delete deploy describe discuss draft draw edit elaborate explain fetch
    figure find finish fix generate give help identify introduce join list listen meet name open pause pick ping plan
    play post proceed pull read recap recommend remember remind reply report respond restart resume review rewrite roll
    say search send share show shut sing stand start stay stop suggest summarise summarize teach tell test translate
    try update verify vote wait wake walk weigh write ask be chime go_ahead take_a look_at look_into work_together
    get_in_here"
);
words!(
    /// Verbs that are an order after one name, but may be a statement about several: "all bots make mistakes".
    PLAIN_VERBS = "do don't dont get go have keep let look make put run see set take talk think use work call hold need
    want wanna"
);
words!(
    /// A clause can end with these, so that a name after them is left over to be the listener.
    CLAUSE_ENDS = "you u ya me us it this that them there here now today tonight tomorrow yesterday again yet already
    too though tho then anyway instead else first later soon right correct true wrong sure ok okay ready done awake
    alive online around busy up back out ahead away thoughts idea ideas opinion opinions suggestions updates news
    agree disagree sense one much lot more enough good great nice cool fine job work point call catch question best
    turn well worries problem luck going_on come_on go_on up_to let_me_know you_think u_think you_reckon you_mean
    you_suggest you_doing it_going what_happened say_you what_do_you_say can_you_help you_can_do helps helped works
    worked why how what before_i_forget explain elaborate clarify continue to_add what_i_asked what_i_meant what_i_said
    what_i_needed what_i_wanted"
);
words!(
    /// Said aloud, a clause ends with these too.
    SPOKEN_ENDS = "keep_going carry_on keep_talking slow_down speak_up we_begin we_start let's_begin let's_start
    let's_go why_not how_so how_come i_don't_understand out_loud"
);
