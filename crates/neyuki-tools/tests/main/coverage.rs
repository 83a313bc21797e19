use neyuki_tools::Coverage;

use super::*;

const SIGN: &str = "local function sign(n)
    if n < 0 then
        return -1
    end
    return 1
end
local function unused(n)
    if n then return 0 end
end
sign(INPUT)";

fn measure(coverage: &mut Coverage, file: &str, source: &str) -> Result<()> {
    let vm = new_vm();
    coverage.measure(&vm, || run(&vm, file, source))
}

#[test]
fn lcov_has_lines_branches_and_functions_that_never_ran() {
    for file in FILES {
        let mut coverage = Coverage::default();
        measure(&mut coverage, file, &SIGN.replace("INPUT", "5")).unwrap();
        let parts = [
            &format!("SF:{file}\nFN:1,sign:1\nFN:7,unused:7\n"),
            "FNDA:1,sign:1\nFNDA:0,unused:7\nFNF:2\nFNH:1\n",
            "BRDA:2,0,0,0\nBRDA:2,0,1,1\nBRDA:8,0,0,-\nBRDA:8,0,1,-\nBRF:4\nBRH:1\n",
            "DA:2,1\nDA:3,0\nDA:5,1\n",
            "DA:8,0\n",
        ];
        assert_has(&coverage.lcov(), &parts);
        assert_has(&coverage.summary(), &["1/4  25.0%", "1/2  50.0%", file]);
    }
}

#[test]
fn runs_add_up_even_if_they_fail() {
    let mut coverage = Coverage::default();
    measure(&mut coverage, "game.lua", &SIGN.replace("INPUT", "-5")).unwrap();
    measure(&mut coverage, "game.lua", &SIGN.replace("INPUT", "5).x(")).unwrap_err();
    assert_has(&coverage.lcov(), &["FNDA:2,sign:1\n", "DA:2,2\nDA:3,1\nDA:5,1\n", "BRH:2\n"]);
}

#[test]
fn functions_on_one_line_stay_apart() {
    let mut coverage = Coverage::default();
    measure(&mut coverage, "game.lua", "local a, b = function() end, function() end b()").unwrap();
    assert_has(&coverage.lcov(), &[":1#2\n", "FNF:2\nFNH:1\n"]);
}

#[test]
fn only_open_files_are_covered() {
    let (vm, mut coverage) = (new_vm(), Coverage::default());
    coverage.measure(&vm, || {
        vm.load("return 1").set_name("=typed").exec().unwrap();
        vm.load("return 1").set_name("@secret.lua").set_sealed(true).exec().unwrap();
    });
    assert_eq!(coverage.lcov(), "");
}

#[test]
fn script_text_stays_text() {
    let (mut coverage, source) = (Coverage::default(), format!("return '{MARKUP}'"));
    measure(&mut coverage, &format!("{MARKUP}\nDA:9,9\n.lua"), &source).unwrap();
    assert!(!coverage.lcov().contains("\nDA:9,9"));
    let page = coverage.html(|_| Some(source.clone().into()));
    assert_has(&page, &["class=\"hit\"", "return '&lt;/svg&gt;"]);
    assert!(!page.contains("<img"));
}
