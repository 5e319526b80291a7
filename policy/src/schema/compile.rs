//! The build script. It turns the table that `scripts/generate-schemas` writes into the statics of
//! `table.rs`, so that no sandbox spends time on reading it.
//!
//! Tabs separate the columns of a row. A row `@group/Kind` lists the versions of a kind, and a row `<7>`
//! holds JSON Schema keywords that limit a value. Any other names a struct and lists its fields, where `*`
//! stands for every undeclared one. A column is `key type flags default`, and a type is one of:
//!
//! | type | meaning |
//! | --- | --- |
//! | `string`, `bool`, `int32`, `int64`, `number`, `intstr`, `quantity`, `bytes` | a scalar |
//! | `any` | no fields are known |
//! | `core.v1.Probe`, `tls#2` | a Go struct, or a struct of a CRD |
//! | `{}T` | a map |
//! | `!T` | an atomic struct or map |
//! | `[]T`, `[=]T`, `[port,protocol]T` | an atomic list, a set, a keyed list |
//! | `<7>T` | a value with those limits |

use std::collections::HashMap;
use std::path::Path;
use std::{env, fs};

const TABLE: &str = "src/schema/built_in.tsv";

fn main() {
    println!("cargo::rerun-if-changed={TABLE}");
    let text = fs::read_to_string(TABLE).expect("the table is in the repository");
    let rows = Vec::from_iter(text.lines().skip(1).map(|line| line.split_once('\t').unwrap_or((line, ""))));
    let table = Table(rows.iter().zip(0..).map(|((name, row), number)| (*name, (number, *row))).collect());

    let (mut code, mut kinds) = (String::new(), String::new());
    for (number, (name, columns)) in rows.iter().enumerate().filter(|(_, (name, _))| !name.starts_with('<')) {
        let fields = columns.split_terminator('\t').map(|column| table.field(column, is_go_struct(name)));
        let fields = String::from_iter(fields);
        code += &format!("static ROW_{number}: Struct = Struct {{ name: {name:?}, fields: &[{fields}] }};\n");
        if let Some((group, kind)) = name.strip_prefix('@').and_then(|name| name.split_once('/')) {
            kinds += &format!("(Kind::new({group:?}, {kind:?}), &ROW_{number}),");
        }
    }
    code += &format!("static KINDS: &[(Kind, &Struct)] = &[{kinds}];\n");
    code += &format!("static ARGO_PARTS: &Struct = &ROW_{};\n", table.0["argo#parts"].0);
    code += &format!("pub(super) static POD_SPEC: Type = {};\n", table.of("core.v1.PodSpec", "", "", true));
    let file = Path::new(&env::var_os("OUT_DIR").expect("cargo sets this")).join("built_in.rs");
    fs::write(file, code).expect("cargo's folder can be written");
}

fn is_go_struct(name: &str) -> bool {
    !name.contains(['#', '@'])
}

/// The number and the columns of each row, by name.
struct Table<'a>(HashMap<&'a str, (usize, &'a str)>);

impl Table<'_> {
    fn field(&self, column: &str, in_native: bool) -> String {
        let mut parts = column.splitn(4, ' ');
        let [key, expression, flags, default] = std::array::from_fn(|_| parts.next().unwrap_or_default());
        format!("({key:?}, {}),", self.of(expression, flags, default, in_native))
    }

    /// The Rust expression for a type.
    fn of(&self, expression: &str, flags: &str, default: &str, in_native: bool) -> String {
        let (limits, expression) = match expression.find('>').filter(|_| expression.starts_with('<')) {
            Some(end) => (self.0[&expression[..=end]].1, &expression[end + 1..]),
            None => ("", expression),
        };
        let name = expression.trim_start_matches('!');
        let mut is_native = in_native && name != "any";
        let form = if let Some(values) = name.strip_prefix("{}") {
            format!("Map(&{})", self.of(values, "", "", in_native))
        } else if let Some((keys, item)) = name.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            let inherited = if flags.contains('r') { "r" } else { "" };
            format!("List({keys:?}, &{})", self.of(item, inherited, "", in_native))
        } else if let Some((number, _)) = self.0.get(name) {
            is_native = is_go_struct(name);
            format!("Struct(&ROW_{number})")
        } else {
            format!("Plain(Expected::{})", plain(name))
        };
        let flags = flags.bytes().fold(0_u32, |bits, letter| bits | 1 << (letter - b'a'));
        let is_atomic_map = expression.starts_with('!');
        format!(
            "Type {{ form: Form::{form}, flags: {flags}, default: {default:?}, limits: {limits:?}, \
             is_atomic_map: {is_atomic_map}, is_native: {is_native} }}"
        )
    }
}

fn plain(name: &str) -> &'static str {
    match name {
        "any" => "Any",
        "bool" => "Bool",
        "bytes" => "Base64",
        "int32" => "Int32",
        "int64" => "Int64",
        "intstr" => "IntOrText",
        "number" => "Number",
        "quantity" => "Quantity",
        "string" => "Text",
        _ => panic!("{TABLE} has no row `{name}`"),
    }
}
