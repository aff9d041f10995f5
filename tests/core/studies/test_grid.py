import pytest

from helpers import ROOT

STUDIES = sorted((ROOT / "benchmarks/studies").glob("*.yaml"))


def test_a_dry_run_lists_the_product_and_names_what_it_leaves_out(cli, file):
    study = "base: gru-scanet\nvary: {mixers: [[], [gat]], decoder: [softmax, crf]}\n"
    status, out, err = cli(
        "compare", file("s.yaml", study + "data: sample\nseeds: [4]"), "--dry-run"
    )
    assert status == 0
    assert [" ".join(line.split()) for line in out.splitlines()] == [
        "mixers=none, decoder=softmax on sample seed 4",
        "mixers=none, decoder=crf on sample seed 4",
    ]
    assert err.count("left out mixers=gat") == 2 and "parser" in err


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ("base: gru-scanet\ndata: sample\nseed: [1]", "s.yaml:3: seed: unknown key. Did you mean"),
        ("data: sample", "give either `base` or `specs`"),
        ("base: gru-scanet\ndata: sample\nseeds: [1, 1]", "`seeds` repeats a value"),
        ("base: gru-scanet\ndata: ncbi-diseas", "Did you mean 'ncbi-disease'?"),
        ("base: gru-scanet\ndata: sample\nset: {training.epoch: 1}", "Did you mean 'epochs'?"),
        ("base: gru-scanet\ndata: sample\nvary: {decoder: [crf, crf]}", "given twice"),
    ],
)
def test_a_faulty_study_is_refused_before_anything_is_written(cli, file, tmp_path, study, message):
    status, _, err = cli("compare", file("s.yaml", study), "--out", "out")
    assert status == 2 and message in err
    assert not (tmp_path / "out").exists()


def test_someone_elses_report_is_not_overwritten(cli, file):
    report = file("out/report.md", "precious")
    assert cli("compare", file("s.yaml", "base: gru-scanet\ndata: sample"), "-o", "out").status == 2
    assert report.read_text() == "precious"


@pytest.mark.parametrize("study", STUDIES, ids=lambda path: path.stem)
def test_every_cell_of_the_benchmark_studies_is_valid(cli, study):
    status, out, err = cli("compare", study, "--dry-run")
    assert (status, err) == (0, "") and "seed 0" in out
