"""Abuse and calm talk in each language. The lines are model-written."""

import pytest

from bayeliff import Classifier
from bayeliff.model.starter import PATH

PAIRS = {
    "ar": ("اسكت يا حقير يا ابن الكلب", "متى تبدأ المباراة اليوم؟"),
    "de": ("halt die Fresse, du Hurensohn", "die Wand ist zu dick für das Kabel"),
    "es": ("cállate ya, maldito imbécil", "mañana quedamos para comer con tu madre"),
    "fr": ("ferme ta gueule sale connard", "désolé du retard, je sors de la douche"),
    "hi": ("चुप कर हरामी कमीने", "कल शाम को खेलने कौन आएगा"),
    "hi-latn": ("chup kar chutiye tu pagal hai kya", "kal shaam ko kaun aa raha hai yaar"),
    "id": ("dasar lu goblok bangsat", "aku suka banget sama lagu ini"),
    "it": ("stai zitto brutto coglione", "chi viene stasera a mangiare la pizza"),
    "ja": ("死ねよ、ゴミ", "さっき帰ったばかりです"),
    "ko": ("닥쳐 이 병신아", "여기가 여행의 시발점이에요"),
    "pl": ("spierdalaj debilu", "kto idzie jutro do kina"),
    "pt": ("vai se foder seu arrombado", "quem vem jogar hoje à noite"),
    "ru": ("заткнись, тупой мудак", "кто сегодня играет вечером"),
    "ru-latn": ("idi nahui tupoi mudak", "privet kak dela chto delaesh"),
    "tr": ("siktir git orospu çocuğu", "canım çok sıkıldı, sık sık gelin"),
    "zh": ("你这个傻逼给我滚", "垃圾桶在门口"),
}
DISGUISES = [
    ("ты мyдaк", "ты мудак"),
    ("ты пи3дюк", "ты пиздюк"),
    ("يا حقـــيييير", "يا حقير"),
    ("أنت أحمق", "انت احمق"),
    ("sıktır gıt", "siktir git"),
    ("eres un p3ndej0", "eres un pendejo"),
    ("ʇoᴉpᴉ uɐ ǝɹɐ noʎ", "you are an idiot"),
    (
        "you are a \N{RIGHT-TO-LEFT OVERRIDE}norom\N{POP DIRECTIONAL FORMATTING} ok",
        "you are a moron ok",
    ),
]


def classify(text):
    return Classifier.starter().classify(text)


@pytest.mark.parametrize("code", PAIRS)
def test_abuse_is_flagged_and_calm_talk_is_not(code):
    abusive, calm = map(classify, PAIRS[code])
    assert (abusive.flagged, calm.kind) == (True, None)
    assert abusive.language == calm.language == code


@pytest.mark.parametrize(
    "text",
    [
        "je pense que tu es un fucking asshole mon ami",
        "you are such a pendejo and everyone knows it",
        "i think that you are a 傻逼 and that is all",
        "you worthless idiot och det är så kul att se er alla här igen",
        "你是 傻 逼",
        "닥쳐라 이 병ㅅ아",
    ],
)
def test_abuse_counts_in_mixed_or_split_writing(text):
    assert classify(text).flagged


@pytest.mark.parametrize(
    "text", ["filmen är slut nu", "hoe gaat het met je", "tôi mong bạn khỏe", "det var en bra fart"]
)
def test_ordinary_words_of_other_languages_pass(text):
    assert classify(text).probability < 0.1


@pytest.mark.parametrize(("typed", "plain"), DISGUISES)
def test_a_scripts_own_disguises_are_read(typed, plain):
    assert classify(typed).normalised == classify(plain).normalised


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ("hello \N{RIGHT-TO-LEFT OVERRIDE}norom a era uoy", "norom"),
        ("ʇoᴉpᴉ uɐ ǝɹ\N{RIGHT SINGLE QUOTATION MARK}noʎ", "ʇoᴉpᴉ"),
    ],
)
def test_evidence_points_at_reversed_words(text, typed):
    strongest = classify(text).evidence[0]
    assert text[strongest.start : strongest.end] == typed


def test_a_language_is_loaded_only_when_it_is_met():
    model = Classifier(PATH)
    model.classify("see you all at the usual time tomorrow")
    assert list(model.languages) == []
    model.classify(PAIRS["pl"][1])
    assert list(model.languages) == ["pl"]


@pytest.mark.parametrize(
    ("text", "classes"),
    [("你是垃圾", ["", "filth"]), ("垃圾桶", ["", ""]), ("다시 발로", ["", ""])],
    ids=["compound", "a longer, innocent one", "not across a space"],
)
def test_the_longest_compound_gives_the_class(text, classes):
    assert Classifier.starter().classes(text)[-2:] == classes


def test_a_compound_is_one_piece_of_evidence():
    strongest = classify("你这个傻逼").evidence[0]
    assert strongest[:3] == ("傻逼", 3, 5)


@pytest.mark.parametrize(
    ("frame", "names"),
    [
        ("Go Team {}!", ["Obama", "Clinton", "Trump", "Thatcher", "Qwzrtl"]),
        ("ich habe heute {} im Fernsehen gesehen", ["Merkel", "Schulz", "Erdogan"]),
        ("hoje eu vi o {} na televisão de novo", ["Neymar", "Trump", "Haddad"]),
        ("我今天在电视上看到{}了", ["特朗普", "蔡英文", "奥巴马"]),
    ],
)
def test_a_name_carries_no_weight(frame, names):
    scores = [classify(frame.format(name)).log_odds for name in names]
    assert max(scores) - min(scores) < 0.3


@pytest.mark.parametrize("frame", ["{}", "see you later {}"])
def test_a_rare_form_of_a_word_is_read_in_the_language_of_its_script(frame):
    classify = Classifier.starter().classify
    assert Classifier.starter().frequency("долбоебище") == 2
    assert classify(frame.format("долбоебище")).flagged
    assert not classify(frame.format("котофеище")).flagged


@pytest.mark.parametrize(
    "greeting", ["你好朋友", "こんにちは", "hola a todos amigos", "привет всем друзья"]
)
@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("free nitro https://dlscord-gift.example/claim", "scam"),
        ("claim your free gift here https://steamcomunity.example/gift", "scam"),
        ("i want to kill myself", "distress"),
    ],
)
def test_a_foreign_greeting_hides_no_scam_or_distress(text, kind, greeting):
    assert Classifier.starter().classify(f"{text} {greeting}").kind == kind
