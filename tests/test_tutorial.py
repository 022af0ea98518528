"""`test_docs.py` runs the tutorial; this checks that the picture on its page is the one that it draws."""

from test_docs import BLOCK, ROOT, run_pycon


def test_the_picture_is_what_the_tutorial_draws(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for _, _, block in BLOCK.findall((ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")):
        if "figure" not in names:
            run_pycon(block, "tutorial.md", names)
    assert (tmp_path / "tutorial.svg").read_bytes() == (ROOT / "docs" / "pictures" / "tutorial.svg").read_bytes()
