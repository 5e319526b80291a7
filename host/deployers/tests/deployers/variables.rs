use rollguard_deployers::{expand_build_environment, matches_directory_pattern, substitute};

fn variable(name: &str) -> Option<String> {
    [("v", "eu/west.a.b"), ("E", ""), ("U", "ÉA")]
        .iter()
        .find(|pair| pair.0 == name)
        .map(|pair| pair.1.into())
}

fn flux(text: &str) -> Result<String, String> {
    substitute(text, &variable, &|name| format!("<{name}>"))
}

#[test]
fn flux_substitutes_as_its_envsubst_does() {
    for (text, expected) in [
        ("${v} $v $${v} $$ $", "eu/west.a.b $v ${v} $ $"),
        ("${x:=a} ${x:-b} ${x=c} ${E:=d} ${U:=e} [${x:=}]", "a b c d ÉA []"),
        ("${x:=a-${U}-${z}}", "a-ÉA-<z>"),
        ("${x} ${x^^} ${#x} ${x:0:1} [${E}]", "<x> <x> <x> <x> []"),
        ("${v^} ${v^^} ${U,} ${U,,} ${#v}", "Eu/west.a.b EU/WEST.A.B éA éa 11"),
        ("${v:3} ${v:3:4} [${v:99}]", "west.a.b west []"),
        ("${v#*.} ${v##*.} ${v%.*} ${v%%.*} ${v#z}", "a.b b eu/west.a eu/west eu/west.a.b"),
        (r"${v/./-} ${v//./} ${v/\//-}", "eu/west-a.b eu/westab eu-west.a.b"),
        ("${v/#eu/us} ${v/%b/c}", "us/west.a.b eu/west.a.c"),
    ] {
        assert_eq!(flux(text).as_deref(), Ok(expected), "{text}");
    }
}

#[test]
fn an_unused_default_asks_for_no_variable() {
    assert_eq!(substitute("${U:=${x}}", &variable, &|name| panic!("{name}")).as_deref(), Ok("ÉA"));
}

#[test]
fn flux_rejects_what_it_cannot_read() {
    assert_eq!(flux("a: ${v.w}\nb: c"), Err("cannot substitute `${v.w}`: expected `}`".into()));
    for text in ["${", "${}", "${v", "${v:=a", "${v-a}", "${v/a}", "${v:1:-1}", &"${x:=".repeat(99_999)] {
        assert!(flux(text).is_err(), "{text:.20}");
    }
}

#[test]
fn argo_cd_expands_bare_and_braced_names() {
    for (text, expected) in
        [("$U-${U}x $Ux.", "ÉA-ÉAx ."), ("$$U $ a$", "$U $ a$"), ("$1a ${}b ${U", "a b U"), ("$é", "$é")]
    {
        assert_eq!(expand_build_environment(text, &variable), expected);
    }
}

#[test]
fn a_directory_patterns_star_crosses_folders() {
    for (pattern, path, expected) in [
        ("*.yaml", "a/b.yaml", true),
        ("{config.json,env-*/*}", "env-eu/a/b.yaml", true),
        ("{*.yml,*.yaml}", "a.json", false),
        ("a{,-b}.yaml", "a.yaml", true),
        ("**/a.yaml", "a.yaml", false),
        ("a.yaml", "b/a.yaml", false),
        ("[!a]?.yaml", "bc.yaml", true),
        ("[", "[", false),
    ] {
        assert_eq!(matches_directory_pattern(pattern, path), expected, "{pattern} on {path}");
    }
    assert!(!matches_directory_pattern(&format!("{}a{}", "{".repeat(1000), "}".repeat(1000)), "b"));
}
