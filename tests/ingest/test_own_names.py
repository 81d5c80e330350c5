from keepsake import Filter


def likely(vault):
    return {identity.name for identity in vault.me.candidates() if identity.likely}


def chat(thread, *authors):
    return [{"kind": "message", "thread": thread, "author": a, "text": thread} for a in authors]


def test_the_address_that_most_mail_is_for_is_ticked_with_its_name(vault, tmp_path):
    mails = [("Shop <shop@example.com>", "Jo@example.com")] * 3
    mails += [("Jo Vance <jo@example.com>", "Al <al@example.com>")]
    (tmp_path / "mail.mbox").write_text(
        "".join(
            f"From - Mon Jan  1 00:00:00 2024\nFrom: {sender}\nTo: {to}\nSubject: s\n\nbody {n}\n\n"
            for n, (sender, to) in enumerate(mails)
        )
    )
    vault.import_paths(tmp_path / "mail.mbox", defer=["vectors"])
    assert likely(vault) == {"jo@example.com", "Jo Vance"}
    assert vault.me.should_ask()
    vault.me.set(["JO@example.com"])
    assert not vault.me.should_ask()
    assert [memory.text for memory in vault.memories.all(Filter(person="me"))] == ["body 3"]


def test_whoever_is_in_every_chat_is_ticked(vault, jsonl):
    vault.import_paths(jsonl(*chat("a", "Jo", "Al"), *chat("b", "Jo", "Bo")), defer=["vectors"])
    assert likely(vault) == {"Jo"}


def test_in_one_chat_nobody_is_ticked_and_the_question_is_asked_once(vault, jsonl):
    vault.import_paths(jsonl(*chat("a", "Jo", "Al", "assistant")), defer=["vectors"])
    assert [identity.name for identity in vault.me.candidates()] == ["Al", "Jo"]
    assert (likely(vault), vault.me.should_ask()) == (set(), True)
    vault.me.set([])
    assert not vault.me.should_ask()


def test_whom_i_write_to_is_not_taken_for_me(vault, tmp_path):
    vault.me.set("sam@example.org")
    (mail := tmp_path / "a.eml").write_text("From: sam@example.org\nTo: tom@example.org\n\nHi")
    vault.import_paths(mail)
    assert [one.name for one in vault.me.candidates() if one.likely] == []
