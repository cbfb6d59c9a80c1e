#include "sample/reference_plan.h"

#include <math.h>

/* Effort is counted in visits to a pattern. A reference and a scout's step cost so many. */
static const double MOST_EFFORT = 6e6, REFERENCE_EFFORT = 16, STEP_EFFORT = 3;
static const double OWN_PATTERN = 0.03; /* a class with this share of the work has one */
static const double FULLER = 1.25;      /* times the lines: more than alignment explains */

static double class_work(const struct ws_survey *survey, unsigned block_class)
{
    return survey->classes[block_class].tally.of[WS_WARP_INSTRUCTIONS] *
           survey->census.totals[block_class].work;
}

/* A block at an edge may run the same instructions with fewer lanes, and so stands badly for the
 * others of its class. */
static unsigned fullest_record(const struct ws_survey *survey, unsigned first)
{
    const struct ws_record *records = survey->records;
    unsigned fullest = first;

    for (unsigned i = first + 1; i < survey->record_count; i++)
        if (records[i].block_class == records[first].block_class &&
            (double)records[i].lines > FULLER * (double)records[fullest].lines &&
            fabs(log(records[i].instructions / records[first].instructions)) < WS_SAME_WORK)
            fullest = i;
    return fullest;
}

/* Small classes borrow the pattern whose block is nearest in size. */
static bool make_patterns(struct ws_reference_plan *plan, double cache_lines)
{
    const struct ws_survey *survey = plan->survey;
    const struct ws_census *census = &survey->census;
    double all = survey->mean.tally.of[WS_WARP_INSTRUCTIONS] * (double)census->entries;

    for (unsigned i = 0; i < survey->record_count; i++) {
        unsigned block_class = survey->records[i].block_class;
        bool idle = !survey->records[i].accesses;

        if (plan->patterns[block_class] ||
            (i > 0 && !idle && class_work(survey, block_class) < OWN_PATTERN * all))
            continue;
        plan->patterns[block_class] = plan->distinct[plan->pattern_count++] = ws_pattern_new(
            plan->job, survey, plan->placement, fullest_record(survey, i), cache_lines);
        if (!plan->patterns[block_class])
            return false;
    }
    for (unsigned i = 0; i < census->class_count; i++) {
        double work = fmax(class_work(survey, i) / (double)census->totals[i].entries, 1),
               nearest = INFINITY;

        if (plan->patterns[i])
            continue;
        for (unsigned j = 0; j < plan->pattern_count; j++) {
            double distance = fabs(log(fmax(plan->distinct[j]->instructions, 1) / work));
            if (distance < nearest) {
                nearest = distance;
                plan->patterns[i] = plan->distinct[j];
            }
        }
    }
    return true;
}

static bool is_prime(uint32_t number)
{
    for (uint32_t factor = 2; factor * factor <= number; factor++)
        if (number % factor == 0)
            return false;
    return true;
}

/* Arrays are laid out in multiples of small primes, and a stride of the period hides from it. */
static uint32_t choose_period(const struct ws_reference_plan *plan, double wanted)
{
    enum { LEAST_PRIME = 7, TRIES = 4 };
    uint32_t period = WS_MAX((uint32_t)wanted, LEAST_PRIME);

    if (wanted < LEAST_PRIME / 2.0)
        return 1;
    for (unsigned tries = 0;; period++) {
        bool aliases = false;

        if (!is_prime(period))
            continue;
        for (unsigned i = 0; i < plan->pattern_count; i++)
            aliases |= ws_pattern_aliases(plan->distinct[i], period);
        if (!aliases || ++tries == TRIES)
            return period;
    }
}

/* Of the mean block. */
static double drawn_lines(const struct ws_reference_plan *plan)
{
    double rows = 0;

    for (uint32_t i = 0; i < plan->drawing_count; i++) {
        const struct ws_scatter *scatter = plan->drawings[i].scatter;
        double own = scatter->rows * plan->survey->mean.tally.of[WS_WARP_INSTRUCTIONS];

        for (const struct ws_row_touch *touch = own > 0 ? scatter->points[0].touches : NULL; touch;
             touch = touch->next)
            rows += own;
        for (size_t j = 0; j < scatter->popular_count; j++)
            rows += scatter->popular[j].weight * WS_ROW_LINES;
    }
    return rows;
}

/* Settles the period, the blocks and the share of their loops that the effort allows. */
static void size_sample(struct ws_reference_plan *plan, double cache_lines)
{
    const struct ws_job *job = plan->job;
    const struct ws_census *census = &plan->survey->census;
    struct ws_references *references = plan->references;
    const struct ws_effort *effort = job->effort;
    double lines = drawn_lines(plan);
    double visits = 2 + plan->drawing_count +
                    plan->placement->steps * (plan->placement->passes + 1) * STEP_EFFORT / WS_LANES;

    for (unsigned i = 0; i < census->class_count; i++) {
        double share = (double)census->totals[i].entries / (double)census->entries;
        lines += share * plan->patterns[i]->lines;
        visits += share * plan->patterns[i]->visits;
    }
    double longest = cache_lines / effort->sampled_lines,
           least = effort->reference_waves * (double)ws_resident_blocks(job);
    /* Among other launches, a part stands for the whole only once it has replaced all of L2. */
    if (job->device)
        least = fmax(least, 3 * cache_lines / fmax(lines, 1));

    double allowed = effort->pattern_visits + effort->timed_share / 4 *
                                                  plan->survey->run_per_block *
                                                  (double)ws_block_slots(job);
    double blocks = allowed / (visits + lines / fmax(longest, 1) * REFERENCE_EFFORT);

    blocks =
        (double)job->blocks < 1.5 * fmax(blocks, least) ? (double)job->blocks : fmax(blocks, least);
    references->blocks = (uint64_t)blocks;
    /* It takes many references to tell how near to full L2 is, and few if it cannot be. */
    double wanted = lines * blocks < cache_lines / 3 ? effort->references / 4 : effort->references;
    references->period = choose_period(plan, fmin(lines * blocks / wanted, longest));
    references->share_of_loops =
        fmin(MOST_EFFORT * effort->budget_share /
                 (blocks * (visits + lines / references->period * REFERENCE_EFFORT)),
             1);
    /* What the last blocks leave matters to the next launch on a device. */
    plan->first_block = (job->blocks - references->blocks) / (job->device ? 1 : 2);
    plan->room =
        (size_t)(1.1 * lines * blocks * references->share_of_loops / references->period) + 64;
}

static bool list_drawings(struct ws_reference_plan *plan)
{
    const struct ws_access_map *placement = plan->placement;

    plan->drawings = WS_NEW(plan->job->arena, struct ws_drawn_site, placement->site_count);
    for (uint32_t i = 0; plan->drawings && i < placement->site_count; i++)
        if (placement->sites[i].scatter)
            plan->drawings[plan->drawing_count++] =
                (struct ws_drawn_site){placement->sites[i].scatter, (uint16_t)i, 0};
    return plan->drawings != NULL;
}

bool ws_plan_references(struct ws_reference_plan *plan)
{
    double cache_lines = plan->job->arch->timing.l2_bytes / WS_LINE_BYTES;

    if (!make_patterns(plan, cache_lines) || !list_drawings(plan))
        return false;
    size_sample(plan, cache_lines);
    return true;
}
