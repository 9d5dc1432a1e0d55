"""Decoding. The cluster's image has no charset_normalizer, and importing it is slow."""

import sys

from slurm_releasable.slurm.text import decode, read_text


def test_utf8_files_and_programs_output_need_no_library(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "charset_normalizer", None)
    (tmp_path / "file").write_bytes("\ufeffé\r\n".encode() + "€".encode() * 200_000)
    assert read_text(tmp_path / "file") == "é\n" + "€" * 200_000
    assert decode(b"m\xfcller\r\n") == "m\ufffdller\n"
