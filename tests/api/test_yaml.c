#include "suite.h"

#include "import/yaml.h"
#include "read/json_heap.h"

#include <api/budget.h>

#include <stdio.h>

static api_json_heap heap;
static api_yaml yaml;

static fp_status read_text(const char *text)
{
    api_json_start();
    api_json_heap_close(&heap);
    api_json_heap_open(&heap, (fp_arena){.meter = context->arena.meter, .unpooled = true});
    return api_read_yaml(&yaml, text, context);
}

static fp_status dump_documents(void *text)
{
    *(char **)text = json_dumps(yaml.documents, JSON_COMPACT | JSON_SORT_KEYS);
    return FP_OK;
}

/* `expected` has ' for ". */
static void assert_reads(const char *text, const char *expected)
{
    char *got;
    assert_ok(read_text(text));
    assert_ok(api_build_json(dump_documents, &got));
    for (char *quote; (quote = strchr(got, '"'));)
        *quote = '\'';
    assert_string_equal(got, expected);
}

static void assert_says(const char *text, fp_status status, const char *words)
{
    assert_refused(read_text(text), status, "");
    assert_contains(context->error.message, words);
}

static const char *repeated(const char *head, const char *piece, size_t count, const char *tail)
{
    char *text =
        fp_arena_bytes(&context->arena, strlen(head) + strlen(piece) * count + strlen(tail) + 1);
    char *end = stpcpy(text, head);
    while (count--)
        end = stpcpy(end, piece);
    stpcpy(end, tail);
    return text;
}

TEST(plain_values_have_the_types_that_kubectl_gives_them)
{
    assert_reads("[1, -2, 0777, 0o17, 0x1f, 1_000, 09, 0.5, 1e3]",
                 "[[1,-2,511,15,31,1000,9.0,0.5,1000.0]]");
    assert_reads("[yes, Off, ~, null, '1', \"no\", !!str 3, !!int '4']",
                 "[[true,false,null,null,'1','no','3',4]]");
    assert_reads("[500m, 2.5.1, 1e999, 0x1p3, -, +, .inf, 4:00]",
                 "[['500m','2.5.1','1e999','0x1p3','-','+','.inf','4:00']]");
    assert_reads("on: 1\n2: |\n  3\nnone:\n", "[{'2':'3\\n','none':null,'on':1}]");
}

TEST(empty_documents_are_left_out)
{
    assert_reads("# nothing\n", "[]");
    assert_reads("\xef\xbb\xbf---\r\na: 1\r\n---\r\n---\r\nb: 2\r\n---\r\n", "[{'a':1},{'b':2}]");
}

TEST(a_maps_own_keys_win_and_then_the_first_merged_map)
{
    assert_reads("- &x {a: 1, b: 1}\n- &y {b: 2, c: 2}\n- {a: 3, <<: [*x, *y]}\n- {<<: *y, c: 4}",
                 "[[{'a':1,'b':1},{'b':2,'c':2},{'a':3,'b':1,'c':2},{'b':2,'c':4}]]");
    assert_reads("'<<': 1\n&k a: &v b\n*v : *k", "[{'<<':1,'a':'b','b':'a'}]");
}

TEST(an_error_names_its_line_and_its_cause)
{
    assert_says("a:\n\tb: 1", FP_INVALID, "line 2: is not YAML");
    assert_contains(context->error.message, "a tab");
    assert_says("a: {b:\xc2\xa0z}", FP_INVALID, "no-break space");
    assert_says("a:\xc2\xa0z\nb: 1", FP_INVALID, "no-break space");
    assert_says("a:\n\xc2\xa0\xc2\xa0z: 1", FP_INVALID, "no-break space");
    assert_says("a: 1\nb: {{ .Values.b }}", FP_INVALID, "line 2: a key must be text. It looks");
    assert_says("me@box:~$ kubectl get pod\na: 1", FP_INVALID, "Remove the command");
    assert_says("a: 1\nb: 2\na: 3", FP_INVALID, "line 3: has the key \"a\" a second time");
    assert_says("a: 1\nb: \"open\n\n", FP_INVALID, "from line 2");
    assert_says("a: 1\r\nb: \x1b", FP_INVALID, "line 2: is not YAML: control");
    assert_says("a: &a [*a]", FP_INVALID, "line 1: *a needs");
    assert_says("a: {<<: 1}", FP_INVALID, "<< must be");
    assert_says("a: \"\\0\"", FP_INVALID, "\\0");
}

TEST(an_error_in_a_tree_is_traced_to_its_line)
{
    assert_ok(read_text("a: 1\n---\nlist:\n- 0\n- x: 1\n  a/b: 2\n"));
    const json_t *root = json_array_get(yaml.documents, 1);
    assert_int_equal(api_yaml_line(&yaml, root, ""), 3);
    assert_int_equal(api_yaml_line(&yaml, root, "/list/1/missing"), 5);
    fp_set_error(context, fp_at("list/1/a~1b"), "is wrong");
    assert_refused(api_place_yaml_error(FP_INVALID, &yaml, root, context), FP_INVALID, "");
    assert_string_equal(context->error.message, "line 6: list.1.a/b is wrong");
}

TEST(aliases_that_multiply_are_refused)
{
    char text[1024] = "a0: &a0 x\n";
    for (int i = 1; i < 30; i++)
        sprintf(strchr(text, '\0'), "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    assert_says(text, FP_OVER_LIMIT, "aliases");
    assert_says(repeated(repeated("- &a ", "x", 100000, "\n"), "- *a\n", 50, ""), FP_OVER_LIMIT,
                "aliases");
}

TEST(text_that_would_take_quadratic_time_is_refused)
{
    assert_ok(read_text(repeated("", "- ", API_YAML_MAX_DEPTH, "x")));
    assert_says(repeated("", "- ", API_YAML_MAX_DEPTH + 1, "x"), FP_OVER_LIMIT, "nested");
    assert_says(repeated("", "[", 1000000, ""), FP_OVER_LIMIT, "nested");
    assert_says(repeated(repeated("a: &a\n ", "- ", 60, "x\nb:\n "), "- ", 60, "*a"), FP_OVER_LIMIT,
                "nested");
    assert_says(repeated("a", " ", 9000, "b c d"), FP_OVER_LIMIT, "white space");
    assert_says(repeated("a", "\xe2\x80\xa8", 9000, "b"), FP_OVER_LIMIT, "white space");
    assert_says("%TAG !a! b\n---\n1", FP_INVALID, "%TAG");
    assert_says(repeated("", "%TAG !a! b\n", 200, "---\n1"), FP_INVALID, "line 101: %TAG");
    assert_says(repeated("", "a", API_YAML_MAX_BYTES + 1, ""), FP_OVER_LIMIT, "8 MiB");
}

TEST(any_budget_gives_the_tree_or_no_memory_and_is_paid_back)
{
    int refusals = 0;
    fp_status status = FP_NO_MEMORY;
    for (size_t limit_bytes = 300000; status == FP_NO_MEMORY; limit_bytes += 100, refusals++) {
        api_budget budget = {.limit_bytes = limit_bytes};
        api_account account = api_account_open(&budget);
        context->arena.meter = &account.meter;
        status = read_text("[&a {b: c}, {<<: *a}, &d [], [], [], [], {}, {}, {}, {}, {}, {}]");
        api_json_heap_close(&heap);
        fp_context_release(context);
        assert_int_equal(account.held_bytes, 0);
    }
    assert_ok(status);
    assert_true(refusals > 100);
}

TEST(the_reader_stops_when_told)
{
    const int stop = 1;
    context->stop_flag = &stop;
    assert_int_equal(read_text("a: 1"), FP_STOPPED);
}

SUITE(CASE(plain_values_have_the_types_that_kubectl_gives_them), CASE(empty_documents_are_left_out),
      CASE(a_maps_own_keys_win_and_then_the_first_merged_map),
      CASE(an_error_names_its_line_and_its_cause), CASE(an_error_in_a_tree_is_traced_to_its_line),
      CASE(aliases_that_multiply_are_refused), CASE(text_that_would_take_quadratic_time_is_refused),
      CASE(any_budget_gives_the_tree_or_no_memory_and_is_paid_back),
      CASE(the_reader_stops_when_told))
