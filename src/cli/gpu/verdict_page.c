#include "cli/gpu/verdict.h"
#include "report/format.h"
#include "report/html/chart.h"

#include <math.h>

static const double NEAR = 0.1;
static const double MARGIN = 1.5; /* a factor around the times, on both axes */

static void draw_diagonal(const struct ws_chart *chart, double slope, const char *classes)
{
    double first = chart->x.least * fmax(1, 1 / slope), last = chart->x.most * fmin(1, 1 / slope);
    const struct ws_point ends[] = {{first, first * slope}, {last, last * slope}};

    ws_chart_line(chart, ends, 2, classes);
}

static const char *colour_of(const struct ws_case *one)
{
    if (one->measured.noisy || one->measured.throttled)
        return "idle";
    return fabs(ws_case_error(one)) <= NEAR ? "good" : "bad";
}

static void draw_cases(FILE *out, struct ws_arena *arena, const struct ws_summary *summary)
{
    struct ws_axis axis = {"Measured", INFINITY, 0, true, WS_AXIS_MICROSECONDS, 0};

    for (size_t i = 0; i < summary->measured; i++) {
        const struct ws_case *one = summary->worst[i];
        if (one->unanswered.status)
            continue;
        axis.least = fmin(axis.least, fmin(one->measured.time_us, one->predicted_us) / MARGIN);
        axis.most = fmax(axis.most, fmax(one->measured.time_us, one->predicted_us) * MARGIN);
    }
    struct ws_chart chart = {.out = out, .width = 720, .height = 560, .x = axis, .y = axis};
    chart.y.label = "Predicted";

    ws_chart_begin(&chart, "Predicted against measured time, one dot for each launch");
    draw_diagonal(&chart, 1, "idle");
    draw_diagonal(&chart, 1 + NEAR, "idle dashed");
    draw_diagonal(&chart, 1 - NEAR, "idle dashed");
    for (size_t i = summary->measured; i-- > 0;) { /* the worst go on top */
        const struct ws_case *one = summary->worst[i];
        if (!one->unanswered.status)
            ws_chart_dot(&chart, (struct ws_point){one->measured.time_us, one->predicted_us}, 3.5,
                         colour_of(one),
                         ws_format(arena, "%s: %s", one->id, ws_case_error_text(arena, one)));
    }
    ws_chart_end(&chart);

    fputs("<p class=\"legend\">", out);
    ws_page_key(out, "good", "within 10%");
    ws_page_key(out, "bad", "further off");
    if (summary->noisy || summary->throttled)
        ws_page_key(out, "idle", "noisy or throttled");
    fputs("</p>\n", out);
}

static void write_cards(FILE *out, struct ws_arena *arena, const struct ws_summary *summary)
{
    fputs("<div class=\"cards\">", out);
    ws_page_card(
        out, "Error", ws_format(arena, "%.1f%%", 100 * summary->error),
        ws_format(arena, "mean over %s", ws_counted(summary->kernel_count, "kernel").text));
    ws_page_card(out, "Median error", ws_format(arena, "%.1f%%", 100 * summary->median_error),
                 ws_format(arena, "of %s", ws_counted(summary->measured, "case").text));
    ws_page_card(out, "Within 10%", ws_percent_text(summary->within_10_percent).text, "of cases");
    ws_page_card(out, "Inside the range", ws_percent_text(summary->range_covers).text,
                 "of measurements");
    fputs("</div>\n", out);
}

static void write_list(FILE *out, const char *heading, const struct ws_words *lines)
{
    if (lines->count == 0)
        return;
    ws_page_section(out, heading, NULL);
    fputs("<ul>\n", out);
    for (size_t i = 0; i < lines->count; i++)
        ws_html(out, "<li>%s</li>\n", lines->items[i]);
    fputs("</ul>\n", out);
}

void ws_verdict_page(FILE *out, const struct ws_verdict *verdict)
{
    const struct ws_summary *summary = &verdict->summary;
    struct ws_table table = {0};
    struct ws_arena *arena = &table.arena;
    struct ws_words problems = ws_suite_problems(arena, verdict->suite);

    ws_page_begin(out,
                  ws_format(arena, "Predictions for %s beside measurements",
                            warpsim_arch_text(verdict->arch, "title")),
                  ws_format(arena, "GPU: %s", ws_verdict_gpu(arena, verdict)));
    write_cards(out, arena, summary);
    ws_page_section(out, "Predicted against measured",
                    "On the solid line the two agree; the dashed ones are 10% off. Point at a dot "
                    "for its name.");
    draw_cases(out, arena, summary);
    write_list(out, "Notes", &verdict->warnings);
    write_list(out, "Problems", &problems);

    ws_page_section(out, "Cases, worst first", NULL);
    ws_case_table_begin(&table);
    for (size_t i = 0; i < summary->measured; i++)
        ws_case_table_add(&table, summary->worst[i]);
    ws_table_html(out, &table);
    ws_page_end(out);
    ws_table_free(&table);
}
