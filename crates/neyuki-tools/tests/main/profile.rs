use std::thread;
use std::time::Duration;

use neyuki_tools::{Measure, Profile, Profiler};

use super::*;

fn profile(measure: Measure, file: &str, source: &str) -> Profile {
    let vm = new_vm();
    let profiler = Profiler::start(&vm, measure);
    run(&vm, file, source).unwrap();
    profiler.stop()
}

/// The weight of the stacks that contain `part`.
fn weight(profile: &Profile, part: &str) -> u64 {
    let folded = profile.folded();
    let stacks = folded.lines().filter(|line| line.contains(part));
    stacks.map(|line| line.rsplit_once(' ').unwrap().1.parse::<u64>().unwrap()).sum()
}

/// Profiles ever more rounds of `source`, until a stack that contains `part` has been sampled.
fn sample_until(part: &str, file: &str, source: &str) -> Profile {
    let rounds = (12..50).map(|power| source.replace("ROUNDS", &(1 << power.min(23)).to_string()));
    let mut profiles = rounds.map(|source| profile(Measure::Time, file, &source));
    profiles.find(|profile| weight(profile, part) > 0).unwrap_or_else(|| panic!("never in {part}"))
}

#[test]
fn time_reaches_leaves_and_natives() {
    for file in FILES {
        let source = "local function leaf(n) return { n } end
            for i = 1, ROUNDS do leaf(i) string.find('abc', 'c') end";
        for part in [&format!(";leaf ({file}:1) "), ";string.find [native] "] {
            sample_until(part, file, source);
        }
    }
}

#[test]
fn time_reaches_the_collector() {
    // Garbage costs the collector next to nothing, so this keeps all that it makes.
    let source = "local chain for i = 1, ROUNDS do chain = { chain } end";
    for file in FILES {
        sample_until(";[collector] ", file, source);
    }
}

#[test]
fn a_native_that_never_polls_keeps_its_time() {
    let vm = new_vm();
    let nap = vm.create_function(|_, ()| {
        thread::sleep(Duration::from_millis(100));
        Ok(())
    });
    vm.globals().set("nap", nap.unwrap()).unwrap();
    let profiler = Profiler::start(&vm, Measure::Time);
    run(&vm, "game.lua", "nap()").unwrap();
    assert_has(&profiler.stop().folded(), &[" [native] "]);
    sample_until(";string.reverse [native] ", "game.lua", "string.rep('ab', ROUNDS):reverse()");
}

#[test]
fn a_coroutine_stands_on_its_resumer() {
    let source = "local function body() for i = 1, ROUNDS do end end
        coroutine.resume(coroutine.create(body))";
    sample_until("main chunk (game.lua);coroutine.resume [native];body", "game.lua", source);
}

#[test]
fn a_host_can_leave_out_its_own_time() {
    let vm = new_vm();
    let profiler = Profiler::start(&vm, Measure::Time);
    thread::sleep(Duration::from_millis(500));
    let started = std::time::Instant::now();
    profiler.skip_idle_time();
    run(&vm, "game.lua", "for i = 1, 100000 do end").unwrap();
    assert!(u128::from(weight(&profiler.stop(), "")) <= started.elapsed().as_micros() + 250_000);
}

#[test]
fn allocation_is_blamed_on_the_line_that_made_it() {
    let source = "local function make(n)
            local list = { n, n, n, n }
            return list
        end
        local function count(n) for i = 1, 20 do n = n + 1 end return n end
        for i = 1, 40000 do make(i) count(i) end
        local text = string.rep('a', 1000000)";
    for file in FILES {
        let profile = profile(Measure::Allocation, file, source);
        assert!(weight(&profile, ";make (") > 40000 * 32, "{}", profile.folded());
        assert!(weight(&profile, ";count (") < 10_000, "{}", profile.folded());
        assert!((990_000..1_100_000).contains(&weight(&profile, "string.rep")));
        assert_has(
            &profile.summary(1),
            &[&format!("make ({file}:1)"), &format!("make ({file}:2)")],
        );
    }
}

#[test]
fn a_deep_stack_is_cut_short() {
    let source =
        "local function dive(n) if n > 0 then dive(n - 1) else string.rep('a', 99999) end end
        dive(1000)";
    let profile = profile(Measure::Allocation, "game.lua", source);
    assert!(weight(&profile, "[outer calls];dive") > 90_000);
    assert!(!profile.summary(9).contains("200."), "recursion counts once");
}

#[test]
fn sealed_code_has_no_names() {
    let vm = new_vm();
    let profiler = Profiler::start(&vm, Measure::Allocation);
    run(&vm, "game.lua", "function open() return string.rep('a', 99999) end").unwrap();
    vm.load("local function hidden() open() end hidden()")
        .set_name("@secret.lua")
        .set_sealed(true)
        .exec()
        .unwrap();
    let folded = profiler.stop().folded();
    assert_has(&folded, &["[sealed];open"]);
    assert!(!folded.contains("hidden") && !folded.contains("secret"));
}

#[test]
fn script_text_stays_text() {
    let file = format!("{MARKUP};\n.lua");
    let profile = profile(Measure::Allocation, &file, "string.rep('a', 99999)");
    assert!(profile.folded().lines().all(|line| line.matches(';').count() <= 1));
    assert_has(&profile.flame_graph(), &["&lt;/svg&gt;", "<script"]);
    assert!(!profile.flame_graph().contains("<img"));

    let firefox: serde_json::Value = serde_json::from_str(&profile.firefox()).unwrap();
    let weights = firefox["threads"][0]["samples"]["weight"].as_array().unwrap();
    assert_eq!(weights.iter().filter_map(|it| it.as_u64()).sum::<u64>(), weight(&profile, ""));
}

#[test]
fn an_empty_profile_has_reports() {
    let profile = Profiler::start(&new_vm(), Measure::Time).stop();
    assert_has(&profile.summary(5), &["0 ms in 0 samples"]);
    assert_has(&profile.flame_graph(), &["before the first sample"]);
}
