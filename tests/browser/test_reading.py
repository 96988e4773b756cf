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
        "1.234\n2.567\n845": QUESTION,
        "1.234\t2.567\t845": QUESTION,
        "1.2340\n2.567\n845": "[1.234,2.567,845]",
        "[1.234,\n 2.567, 845]": "[1.234,2.567,845]",
        "1 min 30 s": QUESTION,
        "3 x 2s, 5s": '["2s","2s","2s","5s"]',
        "Delay (s)\n4.1\n250ms\n0": '[4100,"250ms",0]',
        "delay_s\r\n4,1\r\n3\r\n": "[4100,3000]",
        "Delay, s\n4,1\n3,25": "[4100,3250]",
        "Delay [min]\t2\t0.5": "[120000,30000]",
        "latencyUs\n1500": "[1.5]",
        "# seconds per client\n2": "[2000]",
        "min delay\n2": "[2]",
        "Device D\n2": "[2]",
        "min_delay_ms\n2": "[2]",
        "delay per day\n2": "[2]",
        "client,delay_ms\n0,420": "[420]",
        "client,delay_ms\n1,376.551\n0,266\n": "[266,376.551]",
        '"id";"name";"Delay (s)"\n0;"a;b";4,1\n1;c;3,25\n;;\n': "[4100,3250]",
        ",rows,time_s\n0,100,4.1\n1,200,5": "[4100,5000]",
        "\tdelay_s\n0\t4.1\n1\t5": "[4100,5000]",
        "up_ms,down_ms\n1,2\n3,4": "2 columns. Which one",
        "client,delay_ms\n0,420\n1,\n2,7": 'nothing under "delay_ms" in row 2',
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
        "3 x 5000": "[5000,5000,5000]",
        "2×5,000; 2*70": "[5000,5000,70,70]",
        "2 x 5 000 9": "[5000,5000,9]",
        "5000 x 3": QUESTION,
        "999999 x 9999999": "the limit is 100,000",
        "class,count\n0,5923\n1,6742": "2 columns. Which one",
        "class,count\ncat,5923\ndog,6742": "[5923,6742]",
        "10 2.5": '"2.5" is not a whole number',
    },
    "numbers": {"0.5,0.25": "[0.5,0.25]", "0,5; 0,25": QUESTION, "1 x": '"x" is not a number',
                "40% 35 % 0.25": "[0.4,0.35,0.25]", "Share (%)\n40\n60": "[0.4,0.6]",
                "4 x 25%": "[0.25,0.25,0.25,0.25]"},
    "amountOrShare": {"40%": "0.4", "250m": '"250m"'},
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
                "100 1 min 30 s": '[{"rows":100,"ms":"1 min 30 s"}]',
                "rows time (s)\n100 4.1": '[{"rows":100,"ms":4100}]',
                "time_s,rows\n4.1,100": '[{"rows":100,"ms":4100}]',
                "client\tsamples\tDuration (min)\n7\t100\t2": '[{"rows":100,"ms":120000}]',
                "client,time_s\n7,4.1": "do not single out",
                "100\t1.234\n200\t845": QUESTION,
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


def test_a_headings_unit_counts_in_delays_and_in_timed_jobs(page, server):
    page.open(server.url, "delays", {"/type": "trace", "forecast/training/rounds": "2"})
    page.paste("/samples_ms", "Delay (s)\r\n4.1\r\n90\r\n")
    assert page.figures()["Slowest"] == "1 min 30 s"
    assert '"Delay (s)" is in seconds' in page.below("/samples_ms")
    page.press("Forecast")
    page.paste("/cost/samples", "rows\ttime (s)\r\n100\t30\r\n700\t1 min 30 s\r\n")
    assert "20 s a job and 100 ms a row, fitted to 2 timed jobs" in page.text(".sources")
    page.paste("/cost/samples", "100 1 min 30 s")
    assert page.texts(".sources dd")[3].endswith("fitted to 1 timed job")


@pytest.mark.parametrize("text, answer, slowest", [
    ("1.234\n2.567\n845", "3 numbers: 1234 and 2567 and 845", "2.6 s"),
    ("delay_s\n1.234\n2.567\n845", "3 numbers: 1.234 and 2.567 and 845", "14 min 5 s"),
    ("1 min 30 s", "1 number: 1 min 30 s", "1 min 30 s"),
    ("up (s)\tdown (s)\n1\t2\n3\t4", "up (s)", "3 s"),
])
def test_an_answer_settles_its_question_and_keeps_the_unit(page, server, text, answer, slowest):
    page.open(server.url, "delays", {"/type": "trace"})
    page.paste("/samples_ms", text)
    page.press(answer)
    assert not page.text(".error") and page.figures()["Slowest"] == slowest


def test_the_table_of_delays_opens_as_it_was_saved(page, server):
    page.open(server.url, "delays", {"plan/clients": "30"})
    table = page.downloaded("delays.csv")
    page.open(server.url, "allocation")
    page.drop(table)
    assert page.downloaded("delays.csv") == table
    page.open(server.url, "delays", {"/type": "list", "plan/clients": "30"})
    page.paste("/samples_ms", table)
    assert page.downloaded("delays.csv") == table
