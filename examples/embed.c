/* Rank the block sizes of a kernel held in memory, on all cores.
 *
 *     cc embed.c $(pkg-config --cflags --libs warpsim) -o embed && ./embed [GPU]
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <warpsim.h>

enum { ELEMENTS = 1 << 22, LAUNCHES = 7, SMALLEST_BLOCK = 32 };

/* A description needs no CUDA toolkit. The bytes of a cubin, or CUDA source, load the same way. */
static const char saxpy[] =
    "{\"version\": 1, \"name\": \"saxpy\", \"registers\": 10,"
    " \"params\": [{\"name\": \"a\", \"type\": \"f32\"}, {\"name\": \"x\", \"type\": \"f32*\"},"
    "              {\"name\": \"y\", \"type\": \"f32*\"}],"
    " \"body\": [{\"op\": \"load\", \"buffer\": \"x\", \"index\": \"global\", \"out\": \"u\"},"
    "            {\"op\": \"load\", \"buffer\": \"y\", \"index\": \"global\", \"out\": \"v\"},"
    "            {\"op\": \"ffma\", \"in\": [\"a\", \"u\", \"v\"], \"out\": \"v\"},"
    "            {\"op\": \"store\", \"buffer\": \"y\", \"index\": \"global\", \"in\": [\"v\"]}]}";

static void require(warpsim_status status, const warpsim_error *err)
{
    if (status != WARPSIM_OK) {
        fprintf(stderr, "embed: %s\n", err->text);
        exit(EXIT_FAILURE);
    }
}

static warpsim_kernel *load_saxpy(const warpsim_arch *arch)
{
    warpsim_module *module;
    warpsim_kernel *kernel;
    warpsim_error err;

    require(warpsim_module_parse(saxpy, strlen(saxpy), "saxpy", arch, NULL, &module, &err), &err);
    require(warpsim_kernel_load(module, "saxpy", &kernel, &err), &err);
    warpsim_module_free(module);
    return kernel;
}

static warpsim_launch *new_launch(unsigned block)
{
    const float a = 2;
    warpsim_launch *launch;
    warpsim_error err;

    require(warpsim_launch_new(&launch, &err), &err);
    warpsim_launch_set_grid(launch, ELEMENTS / block, 1, 1);
    warpsim_launch_set_block(launch, block, 1, 1);
    require(warpsim_launch_add_bytes(launch, &a, sizeof a, &err), &err);
    require(warpsim_launch_add_buffer(launch, "f32", ELEMENTS, NULL, &err), &err);
    require(warpsim_launch_add_buffer(launch, "f32", ELEMENTS, NULL, &err), &err);
    return launch;
}

int main(int argc, char **argv)
{
    const warpsim_kernel *kernels[LAUNCHES];
    warpsim_launch *launches[LAUNCHES];
    warpsim_result *results[LAUNCHES];
    warpsim_status statuses[LAUNCHES];
    warpsim_error errors[LAUNCHES], err;
    warpsim_arch *arch;

    require(warpsim_arch_open(argc > 1 ? argv[1] : "h100", &arch, &err), &err);
    warpsim_kernel *kernel = load_saxpy(arch);
    for (int i = 0; i < LAUNCHES; i++) {
        kernels[i] = kernel;
        launches[i] = new_launch(SMALLEST_BLOCK << i);
    }

    warpsim_predict_batch(arch, LAUNCHES, kernels, (const warpsim_launch *const *)launches, 0,
                          statuses, results, errors);

    printf("saxpy over %d floats on %s\n", ELEMENTS, warpsim_arch_text(arch, "title"));
    for (int i = 0; i < LAUNCHES; i++) {
        printf("%5d threads: ", SMALLEST_BLOCK << i);
        if (statuses[i] == WARPSIM_ELAUNCH) {
            printf("illegal: %s\n", errors[i].text);
        } else {
            require(statuses[i], &errors[i]);
            printf("%.1f us, bound by %s\n", warpsim_result_metric(results[i], WARPSIM_TIME_US),
                   warpsim_result_bound_by(results[i]));
        }
        warpsim_result_free(results[i]);
        warpsim_launch_free(launches[i]);
    }
    warpsim_kernel_free(kernel);
    warpsim_arch_free(arch);
    return EXIT_SUCCESS;
}
