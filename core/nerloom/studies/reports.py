def write_reports(boards, out):
    from nerloom.studies.results import results
    from nerloom.studies.runs import write_json

    write_json(out / "results.json", r := results(boards))
    return r
