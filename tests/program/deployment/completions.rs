//! `greenroom completions`.

use super::*;

#[tokio::test]
async fn each_shell_gets_a_script_with_no_fleet_at_hand() {
    let program = Program::new(BINARY);
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let (code, script, errors) = program.output(&["completions", shell]).await;
        assert!(code == 0 && script.contains("rehearse") && script.contains("log-file-size"), "{shell}: {errors}");
    }
    let (code, _, errors) = program.output(&["completions", "csh"]).await;
    assert!(code == 2 && errors.contains("bash"), "{errors}");
}

#[tokio::test]
#[ignore = "needs bash"]
async fn bash_completes_commands_flags_values_and_files() {
    // It calls the registered function as bash does on Tab.
    const TAB: &str = r#"source ./script
        function=$(complete -p greenroom | sed 's/.* -F \([^ ]*\) .*/\1/')
        COMP_WORDS=(greenroom "$@") COMP_CWORD=$#
        "$function" greenroom "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}" 2>/dev/null
        echo "${COMPREPLY[*]}""#;
    let program = Program::new(BINARY);
    let folder = program.folder.path();
    fs::write(folder.join("script"), program.output(&["completions", "bash"]).await.1).unwrap();
    fs::write(folder.join("fleet.yaml"), "").unwrap();
    for (typed, offered) in [
        ("reh", "rehearse"),
        ("plugin ins", "inspect"),
        ("run --log-file-", "--log-file-size"),
        ("run --log-format j", "json"),
        ("check -c fl", "fleet.yaml"),
        ("completions z", "zsh"),
    ] {
        let mut bash = Command::new("bash");
        bash.args(["--norc", "-c", TAB, "bash"]).args(typed.split(' ')).current_dir(folder);
        assert_eq!(succeeds(&mut bash).await.trim(), offered, "{typed}");
    }
}
