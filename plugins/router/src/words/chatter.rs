//! The words of messages that ask for nothing: closures, retry notices and telemetry.

words!(
    CLOSURES = "ack acked acknowledged ok okay k kk okey alright all_right done noted understood got_it gotcha roger
    roger_that copy copy_that received confirmed agreed affirmative will_do on_it standing_by thanks thank_you thank_u
    thankyou thx thanx tnx ty tysm tyvm cheers appreciated appreciate_it i_appreciate_it cool great nice perfect awesome
    excellent sweet sounds_good sounds_great looks_good lgtm all_good all_set makes_sense that_makes_sense fair_enough
    good_to_know i_see no_problem np no_worries you're_welcome youre_welcome yw my_pleasure never_mind nevermind nvm
    that's_all thats_all that_is_all that_helps that_helped that_works that_worked it_works it_worked works_now
    good_job great_job nice_job nice_work good_work great_work well_done nice_one nothing_further nothing_else
    nothing_to_add nothing_more_to_add no_action_needed no_action_required no_further_action no_reply_needed
    no_response_needed over_and_out signing_off task_complete completed resolved 👍 👌 ✅ ✔ ☑ 🙏 🫡 🤝 🆗"
);
words!(
    /// From a bot these close too. A human who says them expects a word back.
    BOT_CLOSURES = "bye goodbye good_night goodnight see_you see_you_later talk_soon take_care anytime likewise you_too
    same_to_you same_here indeed i_agree sure_thing complete finished ready idle waiting holding happy_to_help
    glad_to_help glad_i_could_help have_a_good_day have_a_great_day have_a_nice_day awaiting_instructions
    awaiting_further_instructions let_me_know_if_you_need_anything here_if_you_need_me here_if_needed going_quiet
    staying_silent no_update no_updates no_change no_changes nothing_to_report nothing_new"
);
words!(
    /// These can stand beside a closure without adding to it.
    PADDING = "oh ah and so much very many a_lot a_bunch a_ton again all both everyone guys team then now for_now here
    too else lol haha well duly message i'm im i_am still that's thats mate man buddy anyway for_that for_this
    for_the_help for_your_help for_the_update for_the_info for_confirming for_letting_me_know needed required
    from_me on_my_end from_my_side for_further_instructions"
);
words!(
    /// These make a retry notice when a number, a delay or nothing follows.
    RETRIES = "retrying retry will_retry reconnecting trying_again attempt backing_off rate_limited
    rate_limit_exceeded rate_limit_reached rate_limit_hit timed_out"
);
words!(RETRY_ORDERS = "retry attempt");
words!(DELAYS = "in after now shortly later soon request connection automatically with");
words!(
    /// A status line by themselves.
    SIGNALS = "heartbeat keepalive healthcheck health_check pong no_reply no_response empty typing thinking processing
    loading still_working compacting"
);
words!(
    /// Things that are measured, and their units.
    MEASURES = "tokens token tok latency uptime elapsed cpu mem memory ram disk rss queue depth cost usage context ctx
    duration iteration step progress load rps qps ms s sec secs seconds min mins minutes h hours kb mb gb errors
    requests calls retries status health"
);
words!(
    /// The rest of a status line's vocabulary.
    STATUS_WORDS = "ok up in out of input output prompt completion total used remaining avg model info debug trace warn
    warning telemetry metrics stats healthy alive idle running error failed failure timeout api http request
    connection lost rate limit limited provider upstream server overloaded unavailable after now"
);
