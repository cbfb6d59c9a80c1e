#include "rows.h"

#include "kernels.h"
#include "suite.h"

#include <inttypes.h>
#include <string.h>

static void check_notes(const struct row *row, const struct ws_run *run)
{
    struct ws_notes notes = {0};
    bool found = false;

    ws_run_notes(run, &notes);
    for (size_t i = 0; i < notes.count; i++) {
        ck_assert_msg(row->note, "%s: unexpected note: %s", row->why, notes.texts[i]);
        found |= strstr(notes.texts[i], row->note) != NULL;
    }
    ck_assert_msg(found || !row->note, "%s: no note has \"%s\"; the first is: %s", row->why,
                  row->note, notes.count ? notes.texts[0] : "none");
    ws_notes_free(&notes);
}

void check_row(const struct row *row, struct walk *walk)
{
    struct ws_kernel kernel;

    load_sass(&kernel, 90, row->sass);

    warpsim_status status = walk_open(walk, &kernel, (uint64_t[]){1, 1, 1},
                                      (uint64_t[]){row->threads, 1, 1}, 0, row->args);
    if (status == WARPSIM_OK)
        status = walk_block(walk, 0);
    ck_assert_msg(status == WARPSIM_OK, "%s: %s", row->why, walk->error.text);
    ck_assert_msg(!row->instructions || walk->tallies[WARP_INSTRUCTIONS] == row->instructions,
                  "%s: want %" PRIu64 " instructions, got %" PRIu64, row->why, row->instructions,
                  walk->tallies[WARP_INSTRUCTIONS]);
    ck_assert_msg(walk->last_store == row->last_store, "%s: want sector %" PRIu64 ", got %" PRIu64,
                  row->why, row->last_store, walk->last_store);
    check_notes(row, walk->run);
    walk_release(walk);
    ws_kernel_release(&kernel);
}
