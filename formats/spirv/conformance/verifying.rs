//! The verifier against spirv-val, and the graphs against spirv-cfg and Graphviz.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use opcodec::graph::Dot;
use opcodec::reflect::{Draft, Reflect};
use opcodec_spirv::{Module, ModuleWriter};
use opcodec_tests::{corpus, tools};

/// What spirv-val has against a module.
fn complaint(path: &Path) -> Option<String> {
    let output = Command::new("spirv-val").arg(path).output().expect("spirv-val is installed");
    (!output.status.success()).then(|| String::from_utf8_lossy(&output.stderr).into_owned())
}

#[test]
fn no_module_is_refused_that_spirv_val_takes() {
    let mut paths = corpus::libclc_spirv();
    paths.extend(corpus::spirv_modules().into_iter().map(|(path, _)| path));
    let mut refused = 0;
    for path in &paths {
        if let Err(problems) = Module::new(&corpus::read(path)).unwrap().verify() {
            println!("{}: {problems}", path.display());
            assert!(complaint(path).is_some(), "{}: {problems}", path.display());
            refused += 1;
        }
    }
    println!("{refused} of {} modules are refused", paths.len());
    assert!(refused * 20 < paths.len());
}

#[test]
fn every_module_is_whole_and_a_cut_one_only_if_spirv_val_agrees() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(7));
    let (cut, mut refused, mut passed) = (folder.path().join("cut.spv"), 0, 0);
    for (path, _) in corpus::spirv_modules() {
        let bytes = corpus::read(&path);
        let module = Module::new(&bytes).unwrap();
        let count = module.check(true).unwrap_or_else(|it| panic!("{}: {it}", path.display()));
        let mut code = module.instructions();
        code.by_ref().take(random.usize(..count as usize)).for_each(drop);
        let start = &bytes[..4 * code.position() as usize];
        fs::write(&cut, start).unwrap();
        let is_whole = Module::new(start).unwrap().check(false).is_ok();
        match (is_whole, complaint(&cut)) {
            (false, Some(_)) => refused += 1,
            (true, None) => passed += 1,
            (_, said) => panic!("{} cut to {} bytes: {said:?}", path.display(), start.len()),
        }
    }
    println!("{refused} cut modules are refused, and {passed} are valid");
    assert!(refused > 1000);
}

/// The module with one id changed, if it can still be encoded.
fn with_one_id_changed(module: &Module<'_>, random: &mut fastrand::Rng) -> Option<Vec<u8>> {
    let (mut ids, bound) = (0, module.header().bound);
    for op in module.instructions() {
        op.ok()?.for_each_number(|slot, _| ids += i64::from(slot.role.is_some()));
    }
    let (mut until_victim, new) =
        (random.i64(1..=ids.max(1)), random.u32(1..bound + bound / 4 + 2));
    let (mut writer, mut draft) = (ModuleWriter::with_header(module.header()), Draft::new());
    for op in module.instructions() {
        let changed = op.ok()?.map_numbers(&mut draft, |slot, number| {
            until_victim -= i64::from(slot.role.is_some());
            if until_victim == 0 && slot.role.is_some() { new.into() } else { number }
        });
        writer.push(&changed.ok()?).ok()?;
    }
    Some(writer.finish())
}

#[test]
fn damaged_ids_are_judged_as_by_spirv_val() {
    const SAME_RULES: [&str; 5] = [
        "has not been defined",
        "have not been defined",
        "is defined more than once",
        "must be less than the ID bound",
        "is not a type id",
    ];
    let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(5));
    let (damaged, mut verdicts) = (folder.path().join("damaged.spv"), [0; 2]);
    for (path, _) in corpus::spirv_modules().iter().step_by(3) {
        let bytes = corpus::read(path);
        if complaint(path).is_some() {
            continue;
        }
        let module = Module::new(&bytes).unwrap();
        for bytes in (0..3).filter_map(|_| with_one_id_changed(&module, &mut random)) {
            fs::write(&damaged, &bytes).unwrap();
            let (ours, theirs) = (Module::new(&bytes).unwrap().verify(), complaint(&damaged));
            verdicts[usize::from(ours.is_ok())] += 1;
            match (ours, theirs) {
                (Err(problems), None) => panic!("{}: only we say: {problems}", path.display()),
                (Ok(()), Some(said)) if SAME_RULES.iter().any(|rule| said.contains(rule)) => {
                    // It says that of a value that is defined after its use, too.
                    assert!(said.contains("' has not been defined"), "{}: {said}", path.display());
                }
                _ => {}
            }
        }
    }
    println!("refused and passed: {verdicts:?}");
    assert!(verdicts.iter().all(|count| *count > 100));
}

#[test]
fn the_edges_are_those_of_spirv_cfg() {
    let mut edges = 0;
    for (path, _) in corpus::spirv_modules() {
        let bytes = corpus::read(&path);
        let graphs = Module::new(&bytes).unwrap().graphs(|_| true).unwrap();
        let blocks = graphs.iter().flat_map(|graph| &graph.blocks);
        let ours: BTreeSet<_> = blocks
            .flat_map(|it| it.edges.iter().map(|edge| format!("{} -> {};", it.id, edge.to)))
            .collect();
        let drawing = tools::text(Command::new("spirv-cfg").arg(&path));
        let is_branch = |line: &&str| line.contains(" -> ") && !line.contains('[');
        let theirs: BTreeSet<_> = drawing.lines().filter(is_branch).map(str::to_owned).collect();
        assert_eq!(ours, theirs, "{}", path.display());
        edges += ours.len();
    }
    println!("{edges} edges");
    assert!(edges > 1000);
}

#[test]
fn graphviz_draws_the_text_as_it_is() {
    let bytes =
        corpus::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/data/ripple.spv"));
    let mut graphs = Module::new(&bytes).unwrap().graphs(|_| true).unwrap();
    graphs[0].name = "a\"] \\N &lt; <b> é\n\u{ffff}\\".to_owned();
    graphs[0].blocks[0].lines = vec!["x".repeat(20_000); 3000];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("graph.dot");
    fs::write(&path, Dot(&graphs).to_string()).unwrap();
    let picture = tools::text(Command::new("dot").arg("-Tsvg").arg(path));
    assert!(picture.contains(r">a&quot;] \N &amp;lt; &lt;b&gt; é\n\u{ffff}\</text>"));
    assert!(picture.contains("... 1000 more") && picture.contains("OpReturn"));
}
