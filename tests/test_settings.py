import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from edgeghost.errors import InputError
from edgeghost.settings import Settings


def load(folder, text, **flags):
    (folder / "settings.toml").write_text(text, encoding="utf-8")
    return Settings.load(folder, **flags)


def test_flags_beat_the_environment_which_beats_the_file(tmp_path, monkeypatch):
    monkeypatch.setenv("EDGEGHOST_FPS", "2.5")
    monkeypatch.setenv("EDGEGHOST_ROTATE", "180")
    monkeypatch.setenv("EDGEGHOST_SKIP_UNCHANGED", "No")
    loaded = load(tmp_path, "\ufeffsource = 1\r\nfps = 9\r\nRotate = 90\r\nmax-site-mb = 50", rotate=270, fps=None)
    assert loaded == Settings(source="1", fps=2.5, rotate=270, max_site_mb=50, skip_unchanged=False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rotation = 90", "Did you mean 'rotate'"),
        ("threshold = 0.7", "tune --set"),
        ("zoom = 2", "The settings are source, rotate"),
        ("fps = 'fast'", "fps must be a number"),
        ("max_site_mb = -1", "0 or more"),
        ("source = rtsp://crew:s3cr3t@host", "line 1"),
        ("[source]\nurl = 's3cr3t'", "source must be text"),
    ],
)
def test_a_wrong_setting_is_named_and_its_value_is_not_echoed(tmp_path, text, message):
    with pytest.raises(InputError, match=message) as refusal:
        load(tmp_path, text)
    assert "s3cr3t" not in str(refusal.value)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(st.sampled_from(sorted(vars(Settings()))) | st.text(), st.text("0123456789.-+e\"'[]{}=naiftru:T \n"))
def test_any_file_gives_settings_or_a_clear_error(tmp_path, key, value):
    try:
        outcome = load(tmp_path, f"{key} = {value}")
    except InputError as error:
        outcome = str(error)
    assert isinstance(outcome, Settings) or "settings.toml" in outcome
