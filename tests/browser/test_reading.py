"""Numbers, lists and names as people type and paste them."""
import pytest

QUESTION = "more than one way"
READ = """
const [kind, texts] = arguments, base = new URL("dashboard/", location.href);
return Promise.all([import(`${base}plan/store.js`), import(`${base}input/values.js`)])
  .then(([{plan}, {readInput}]) => texts.map((text) => {
    plan.replace({typed: {"test/text": text}, missing: []});
    try { return JSON.stringify(readInput({key: "test/text", kind}).value) }
    catch (refusal) { return refusal.message }
  }))"""

# For each kind of field: a text, and its value as JSON or a part of the message that refuses it.
READINGS = {
    "times": {
        "420, 650, 980, 1,250, 12,000": "[420,650,980,1250,12000]",
        "420\r\n1,250.5\r\n12,000\r\n": "[420,1250.5,12000]",
        "420\t650\t1,250\r\n": "[420,650,1250]",
        "420\n1\u202f250\n12\u00a0000": "[420,1250,12000]",
        "420\n1 250\n12 000": "[420,1250,12000]",
        "420,50\n1.250,00": "[420.5,1250]",
        'delay (ms)\n420\n"1,250"': "[420,1250]",
        "400 650 700 900": "[400,650,700,900]",
        "376.551 266.161 500": "[376.551,266.161,500]",
        "[1,2,3.5,\n 4,5]": "[1,2,3.5,4,5]",
        "1.5 min 2s 250": '["1.5 min","2s",250]',
        "1 h 30 min\n1,500 ms": '["1 h 30 min","1500 ms"]',
        "420,5": QUESTION,
        "100,200,300": QUESTION,
        "1,250\n2,375": QUESTION,
        "420\n1.250\n12.000": QUESTION,
        "420\n1 250": QUESTION,
        "0\t420\n1\t650": "2 columns",
        "client,delay_ms\n0,376.551\n1,266.161": "2 columns",
        "420\n#N/A\n650": '"#N/A" is not a number',
        "420 1e999": '"1e999" is not a number',
    },
    "counts": {
        "5,923 6,742": "[5923,6742]",
        "5.923\n6.742": "[5923,6742]",
        "5'923; 6'742": "[5923,6742]",
        "5000,5000": "[5000,5000]",
        "12,000": "[12000]",
        "5,923": QUESTION,
        "10 2.5": '"2.5" is not a whole number',
    },
    "numbers": {"0.5,0.25": "[0.5,0.25]", "0,5; 0,25": QUESTION, "1 x": '"x" is not a number'},
    "count": {"1,000": "1000", "10 000": "10000", "1e3": "1000", "1.000": QUESTION,
              "0x10": "not a whole", "1,5": "not a whole", "5 6": "not a whole"},
    "number": {"0,5": "0.5", "0.250": "0.25", "\u22121": "-1", "1,250": QUESTION},
    "share": {"7%": "0.07", "2,5 %": "0.025", "0.3": "0.3"},
    "amounts": {"24,564 MiB": QUESTION, "24564 MiB": '"24564 MiB"', "10%": '"10%"',
                "24Gi, 16Gi": '["24Gi","16Gi"]', "24Gi,16Gi": '["24Gi","16Gi"]'},
    "names": {"cat, dog": '["cat","dog"]', "cat, wild\r\ndog\r\n": '["cat, wild","dog"]',
              "['a', 'b']": '["a","b"]', "a\n\nb": "name 2 is empty", "a\ta": '"a" twice'},
    "samples": {"rows\tms\n100\t2,000\n1,400\t570":
                '[{"rows":100,"ms":2000},{"rows":1400,"ms":570}]',
                "100 2 s\n400,5.7s": '[{"rows":100,"ms":"2 s"},{"rows":400,"ms":"5.7s"}]',
                "100 2 3": "is not a job's rows"},
}


@pytest.mark.parametrize("kind", READINGS)
def test_text_is_read_as_meant_or_refused(page, server, kind):
    page.open(server.url, "allocation")
    read = dict(zip(READINGS[kind], page.run(READ, kind, list(READINGS[kind]))))
    assert {text: got for text, got in read.items()
            if got != READINGS[kind][text]
            and not (" " in READINGS[kind][text] and READINGS[kind][text] in got)} == {}


def test_a_pasted_column_keeps_its_thousands_and_is_counted(page, server):
    page.open(server.url, "delays", {"/type": "trace"})
    page.paste("/samples_ms", "420\r\n650\r\n980\r\n1,250\r\n12,000\r\n")
    assert page.figures()["Slowest"] == "12 s"
    assert "read 5 numbers, from 420 ms to 12 s" in page.below("/samples_ms")
    page.press("Data")
    page.paste("/class_counts", "5,923\t6,742\r\n")
    assert "read 2 numbers" in page.below("/class_counts")
    assert sum(page.curl_replies()[0]["rows"]) == 5923 + 6742


def test_an_unclear_comma_gets_a_question_that_a_button_answers(page, server):
    page.open(server.url, "delays", {"/type": "trace"})
    page.paste("/samples_ms", "420,5")
    assert page.texts("form .error button") == ["1 number: 420.5", "2 numbers: 420 and 5"]
    page.press("1 number: 420.5")
    assert page.curl_replies()[0]["summary"]["min_ms"] == 420.5


def test_class_names_pasted_as_a_column_name_their_counts(page, server):
    page.open(server.url, "data", {"/class_counts": "3000 2000 1000"})
    page.paste("/names", "zebra\r\ncat, wild\r\n")
    assert "has 2 names for 3 classes" in page.below("/names")
    page.paste("/names", "zebra\r\ncat, wild\r\nant\r\n")
    split = page.curl_replies()[0]
    assert dict(zip(split["classes"], map(sum, zip(*split["label_counts"])))) == {
        "zebra": 3000, "cat, wild": 2000, "ant": 1000}


def test_times_read_in_two_units(page, server):
    page.open(server.url, "delays", {"/type": "list", "plan/clients": "3",
                                     "/samples_ms": "59.99s 200min 50h"})
    assert page.figures() == {"Median": "3 h 20 min", "Mean": "17 h 47 min",
                              "95th percentile": "2 d 2 h", "Slowest": "2 d 2 h"}
    assert "12 h" in page.texts("svg text")
