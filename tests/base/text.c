/* Messages, suggestions and JSON. */
#include "base/json.h"
#include "base/suggest.h"
#include "suite.h"

#include <string.h>

START_TEST(a_message_gains_prefixes_and_is_cut_to_fit)
{
    warpsim_error err;

    ck_assert_int_eq(ws_fail(&err, WARPSIM_EUSAGE, "got %d", 7), WARPSIM_EUSAGE);
    ws_error_prefix(&err, "line %d", 3);
    ck_assert_str_eq(err.text, "line 3: got 7");
    ws_error_prefix(&err, "%5000s", "");
    ck_assert_int_eq(strlen(err.text), sizeof err.text - 1);
    ws_error_set(NULL, "unheard");
    ws_error_prefix(NULL, "unheard");
}
END_TEST

static const struct {
    const char *typed, *best;
} misspellings[] = {
    {"blok", "block"}, {"blcok", "block"},        {"GRID", "grid"}, {"clocks", "clock"},
    {"gird", "grid"},  {"regsiter", "registers"}, {"shared", NULL}, {"", NULL},
};

START_TEST(the_nearest_word_is_suggested)
{
    static const char *const words[] = {"grid", "block", "clock", "registers"};
    struct ws_suggestion suggestion = {.typed = misspellings[_i].typed};

    for (size_t i = 0; i < WS_COUNT(words); i++)
        ws_suggest(&suggestion, words[i]);
    ck_assert_pstr_eq(suggestion.best, misspellings[_i].best);
}
END_TEST

static const struct {
    const char *text, *message;
} documents[] = {
    {"{\"a\": 1}", NULL},
    {"\xef\xbb\xbf{\"a\": 1}\r\n\r\n", NULL},
    {"{\"a\": 1}\n x", "line 2, column 2"},
    {"{\n\n\"a\": tru}", "line 3, column 6"},
    {"", "line 1, column 1"},
    {"[1]", "want a JSON object"},
};

START_TEST(json_errors_say_where)
{
    const char *text = documents[_i].text, *message = documents[_i].message;
    warpsim_error err;
    cJSON *root;

    ck_assert_int_eq(ws_json_parse(text, strlen(text), &root, &err),
                     message ? WARPSIM_EINPUT : WARPSIM_OK);
    if (message)
        ck_assert_msg(!root && strstr(err.text, message), "got %s", err.text);
    else
        ck_assert_int_eq(cJSON_GetObjectItem(root, "a")->valueint, 1);
    cJSON_Delete(root);
}
END_TEST

START_TEST(deep_json_is_refused)
{
    static char text[100000];
    cJSON *root;

    memset(text, '[', sizeof text);
    ck_assert_int_eq(ws_json_parse(text, sizeof text, &root, NULL), WARPSIM_EINPUT);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_message_gains_prefixes_and_is_cut_to_fit);
    ADD_ROWS(tests, the_nearest_word_is_suggested, misspellings);
    ADD_ROWS(tests, json_errors_say_where, documents);
    tcase_add_test(tests, deep_json_is_refused);
}
