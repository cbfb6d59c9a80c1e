/* The figures of a profile that set time. Cycles are SM cycles. */
#ifndef WS_ARCH_TIMING_H
#define WS_ARCH_TIMING_H

#include "base/opclass.h"

/* A new figure is one row (group, name, least, most, meaning) and a value in defaults.json. Its
 * path is "group.name". */
/* clang-format off */
#define WS_TIMING_FIELDS(X) \
    X(issue, interval, 1, 8, "cycles between two issues of one scheduler") \
    X(issue, width, 1, 2, "independent instructions of one warp that issue together") \
    X(issue, taken_branch_cycles, 0, 200, "added to the wait after a branch that is taken") \
    X(issue, branch_wait_cycles, 1, 64, "where there are no control codes: the wait after any branch") \
    X(issue, refetch_cycles, 0, 8, "a taken branch also holds up its scheduler for this long") \
    X(issue, diverge_cycles, 0, 500, "added when a warp splits or switches to its other lanes") \
    X(issue, converge_cycles, 0, 100, "added where a warp's lanes may have to join again") \
    X(issue, yield_cycles, 0, 100, "added where a loop offers the warp's other lanes a turn") \
    X(issue, indirect_cycles, 0, 100, "added by a return, or a jump to an address in a register") \
    X(issue, match_key_cycles, 0, 100, "latency added by each further key of a match") \
    X(issue, wake_cycles, 0, 1000, "from the end of a sleep to the warp's next instruction") \
    X(issue, longest_sleep_ns, 1, 1 << 30, "nanosleep takes a longer time as this") \
    X(issue, fp16_pipes, 1, 2, "2 where half precision holds both FP32 pipes at once") \
    X(issue, check_passes, 1, 4, "passes through its pipe that the range check of a division takes") \
    X(issue, predicate_cycles, 1, 100, "from a compare to an instruction that it guards") \
    X(issue, register_banks, 0, 4, "register banks; 0 where conflicts cost nothing") \
    X(issue, bank_reads, 1, 4, "operands that one register bank delivers in a cycle") \
    X(issue, late_register_cycles, 0, 2, "a bank's time for a register of a load, store or special function") \
    X(issue, queue_places, 0, 8, "instructions that can wait before a pipe of variable latency") \
    X(issue, fragment_cycles, 0, 8, "added to the register banks' time by an mma's fragments") \
    X(issue, wide_access_cycles, 0, 8, "the same for a memory access of 16 bytes a lane") \
    X(barrier, cycles, 0, 500, "from the last arrival to the first release") \
    X(barrier, warp_cycles, 0, 32, "added for each warp") \
    X(barrier, defer_cycles, 0, 200, "for this long after arriving, a warp still issues arithmetic") \
    X(launch, overhead_us, 0, 100, "an empty launch among many in a graph") \
    X(launch, all_sms_us, 0, 100, "added when every SM takes part") \
    X(launch, empty_us, 0, 100, "an empty kernel's duration, as a profiler reports it") \
    X(launch, head_start_us, 0, 100, "the dispatcher starts this long before the overhead has passed") \
    X(launch, dependent_us, 0, 100, "saved by a programmatic dependent launch") \
    X(launch, block_ns, 0, 10000, "least time between two block starts on the chip") \
    X(launch, call_us, 0, 1000, "a warp's call of printf, malloc or free; an SM serves one at a time") \
    X(launch, warp_cycles, 0, 1000, "an SM starts one warp in this time") \
    X(launch, turnaround_cycles, 0, 10000, "from a block's end to the start of the next in its place") \
    X(icache, bytes, 1024, 1 << 24, "the instruction cache that feeds the schedulers at full rate") \
    X(icache, miss_cycles, 0, 2000, "fetching 128 bytes of code from the outer cache") \
    X(icache, outer_bytes, 1024, 1 << 24, "the outer instruction cache") \
    X(icache, outer_miss_cycles, 0, 2000, "fetching 128 bytes of code from L2") \
    X(constant, bytes, 256, 1 << 20, "first-level constant cache") \
    X(constant, fill_bytes, 32, 128, "what a miss in it fetches") \
    X(constant, miss_cycles, 0, 2000, "added by a miss in it") \
    X(constant, address_cycles, 0, 64, "the SM's time for one address, special register or key of a match") \
    X(lsu, queue_depth, 1, 32, "memory instructions that one scheduler can have waiting") \
    X(lsu, instruction_cycles, 0.25, 32, "least time between two memory instructions of the SM") \
    X(lsu, operand_cycles, 0, 100, "from leaving the queue until the source registers are free") \
    X(shared, latency_cycles, 1, 500, "load to use, without conflicts") \
    X(shared, banks, 16, 32, "banks") \
    X(shared, wavefront_cycles, 0.25, 16, "one pass over the banks") \
    X(shared, replay_cycles, 0, 64, "latency added by each further pass") \
    X(shared, atomic_cycles, 0, 1000, "one pass of an atomic operation") \
    X(l1, bytes, 0, 1 << 24, "L1 and, where they are one array, shared memory") \
    X(l1, unified, 0, 1, "1 where the carve-out comes out of l1.bytes") \
    X(l1, least_bytes, 128, 1 << 20, "what is left for L1 however large the carve-out") \
    X(l1, caches_global, 0, 1, "0 where only read-only and local loads use L1") \
    X(l1, fill_bytes, 32, 128, "what a miss fetches: a sector or a line") \
    X(l1, latency_cycles, 1, 1000, "load to use on a hit") \
    X(l1, line_cycles, 0.1, 64, "looking up one 128-byte line of a request") \
    X(l1, tag_banks, 1, 4, "lines that are looked up side by side: 1, 2 or 4") \
    X(l1, store_cost, 0.1, 4, "that time for a store, over that for a load") \
    X(l1, read_only_cost, 0.1, 4, "the same for a read-only load, which may go by the texture unit") \
    X(l1, read_only_cycles, 0, 1000, "latency that this way adds; 0 where there is no such way") \
    X(l1, own_banks, 0, 1, "1 where L1's accesses leave the banks of shared memory free") \
    X(l1, wavefront_cycles, 0, 16, "one pass over L1's data banks") \
    X(l1, packing_cycles, 0, 4, "added for each further line that one pass serves") \
    X(l1, fill_cycles, 0, 16, "the banks' time to take in 128 bytes from L2") \
    X(l1, inflight_sectors, 8, 65536, "sectors that one SM can have on their way from L2") \
    X(l1, miss_queue_cycles, 0, 1000, "the tags stop once misses wait this long to be sent") \
    X(link, read_bytes, 1, 512, "bytes a cycle from L2 to one SM") \
    X(link, write_bytes, 1, 512, "bytes a cycle from one SM to L2") \
    X(link, request_cycles, 0, 64, "sending one request, for up to a line, to L2") \
    X(link, store_cycles, 0, 64, "least time to send one store, for up to a line") \
    X(link, merge_lines, 0, 32, "stores of fewer lines than this can merge with the warp's last") \
    X(link, merge_chance, 0, 1, "where other warps store too: the chance for each line of room") \
    X(link, most_merged, 0, 1, "the most that this chance reaches") \
    X(link, merge_instructions, 0, 256, "a store waits this many instructions for one to merge") \
    X(link, sharing_sms, 1, 8, "neighbouring SMs that share the way in from L2") \
    X(link, lone_sms, 0, 64, "up to this many busy SMs lie too far apart to share it") \
    X(l2, bytes, 0, 1 << 30, "capacity") \
    X(l2, partitions, 1, 4, "parts, each of which keeps its own copy of what its SMs read") \
    X(l2, home_bytes, 128, 1 << 21, "consecutive memory whose home is in one part") \
    X(l2, ways, 1, 16, "lines in a set") \
    X(l2, dirty_share, 0, 1, "of a set's lines, the most that wait to be written back") \
    X(l2, write_buffering, 0, 100, "writes that can wait in buffers, as latencies' worth of work") \
    X(l2, copy_share, 0, 1, "no longer used, since copies are simulated") \
    X(l2, write_copy_share, 0, 1, "no longer used") \
    X(l2, merged_share, 0, 0.9, "chance that a read rides on another SM's, made just before") \
    X(l2, dirty_grace, 0, 1, "an earlier launch's dirty line goes back when a clean one would go, and stays for this share of the capacity more") \
    X(l2, soft_edge, 0.01, 1, "an earlier launch's lines go from this share below the capacity to this share above") \
    X(l2, latency_ns, 1, 5000, "added to an L1 hit by a hit in the near part") \
    X(l2, far_ns, 0, 5000, "added by a hit in another part") \
    X(l2, fence_ns, 0, 5000, "added to a hit's latency by a fence of the whole GPU") \
    X(l2, spread_ns, 0, 5000, "from the nearest line to the farthest") \
    X(l2, queue_ns, 0, 5000, "added by queues at half the bandwidth") \
    X(l2, read_gbs, 1, 100000, "read bandwidth, GB/s") \
    X(l2, write_gbs, 1, 100000, "write bandwidth, GB/s") \
    X(l2, requests_per_ns, 0.01, 10000, "read requests, each for up to a line, that the chip serves") \
    X(l2, stores_per_ns, 0.01, 10000, "store requests that the chip serves") \
    X(l2, write_share, 0, 1, "of a write's time, the share in which L2 serves no read") \
    X(l2, far_cost, 0, 4, "a hit in another part takes this many writes' share of the write bandwidth") \
    X(l2, crossing_cost, 0, 4, "a miss whose home is another part costs this much more") \
    X(l2, partial_cost, 1, 8, "time to write part of a sector, over that for a whole one") \
    X(atomic, same_address_ns, 0, 1000, "one lane's operation on a contended address") \
    X(atomic, float_ns, 0, 1000, "the same in floating point") \
    X(atomic, sector_ns, 0, 1000, "one sector of a contended line") \
    X(atomic, unit_bytes, 32, 65536, "consecutive memory that one atomic unit serves") \
    X(atomic, sectors_per_ns, 0.001, 10000, "sectors that the chip updates, without contention") \
    X(atomic, buffered, 0, 1000, "requests of one SM that can wait for the atomic units") \
    X(dram, mebibytes, 1, 1 << 24, "the board's memory, MiB") \
    X(dram, bus_bits, 8, 1 << 16, "width of the memory bus") \
    X(dram, peak_gbs, 1, 100000, "pin bandwidth, GB/s") \
    X(dram, read_efficiency, 0.1, 1, "share of the peak that streaming reads reach") \
    X(dram, mixed_efficiency, 0.1, 1, "share that equal reads and writes reach") \
    X(dram, scattered_efficiency, 0.01, 1, "share that reads at random addresses reach") \
    X(dram, write_opening, 0.1, 8, "time to open a row for writing, over that for reading") \
    X(dram, write_window, 0, 1 << 24, "lines of a row go back together if written within this many accesses to L2") \
    X(dram, fetch_bytes, 32, 128, "least that a read miss in L2 fetches") \
    X(dram, banks, 1, 1 << 20, "rows that are open at once, over all channels") \
    X(dram, latency_ns, 1, 5000, "added to an L2 hit by a miss, unloaded") \
    X(dram, spread_ns, 0, 5000, "mean of the random part of a miss's latency, which has a long tail") \
    X(dram, queue_ns, 0, 5000, "added by queues at half the bandwidth, when reading") \
    X(dram, random_share, 0, 1, "of a wait in those queues, the share that varies by chance") \
    X(dram, most_random, 0, 100, "the most that this part is, over the wait at half the bandwidth") \
    X(dram, write_queue_ns, 0, 5000, "added to that when half the traffic is writes") \
    X(host, gb_per_s, 0.1, 10000, "a large copy from or to pinned host memory, GB/s") \
    X(host, cached_bytes, 0, 1 << 30, "of a copy from the host, the most that stays in L2") \
    X(host, fault_us, 0, 100000, "added to a launch that finds managed memory on the host") \
    X(host, migration_gb_per_s, 0.1, 10000, "at which its page faults then move that memory, GB/s") \
    X(host, latency_us, 0, 1000, "added to each such copy") \
    X(tensor, fp16_fmas, 0, 65536, "dense FP16 multiply-adds a cycle on one SM, by mma") \
    X(tensor, fp32_sum_rate, 0.1, 1, "share of that rate with FP32 accumulators") \
    X(tensor, operand_cycles, 0, 64, "added to each mma, for its operands") \
    X(tensor, wgmma_fmas, 0, 65536, "the same by wgmma") \
    X(tensor, fp64_fmas, 0, 65536, "FP64 multiply-adds a cycle on one SM") \
    X(tensor, queue_depth, 1, 32, "wgmma products that one scheduler can have waiting") \
    X(tensor, bank_share, 0, 1, "share of the register banks' time that a running wgmma takes for its sums") \
    X(tensor, least_rows, 8, 16, "an mma of fewer rows takes as long as one of this many") \
    X(tensor, least_cycles, 0, 256, "least time for one wgmma product") \
    X(tensor, tcgen05_fmas, 0, 65536, "dense FP16 multiply-adds a cycle on one SM, by tcgen05") \
    X(tensor, memory_bytes, 1, 65536, "bytes a cycle between tensor memory and registers") \
    X(tensor, memory_cycles, 0, 1000, "latency of a load from tensor memory") \
    X(copy, start_cycles, 0, 1000, "least time between two of an SM's bulk copies") \
    X(copy, row_cycles, 0, 64, "the copy engine asks for one row of a tile, or one line of it, in this time") \
    X(copy, latency_cycles, 0, 5000, "added to L2's latency, in the place of L1's") \
    X(copy, receive_bytes, 1, 512, "bytes a cycle that copies can bring into one SM") \
    X(copy, store_cycles, 0, 5000, "from the last byte of a store until its shared memory is known to be free") \
    X(copy, operand_cycles, 0, 1000, "from issuing a copy until its registers are free") \
    X(copy, fence_cycles, 0, 1000, "a fence between the warps' and the copy engine's view of shared memory") \
    X(copy, map_ns, 0, 5000, "added to an SM's first tensor copy, which fetches the tensor map") \
    X(copy, merge_ns, 0, 100000, "copies of one tile by two SMs can merge if they would be this close in time") \
    X(copy, merged_share, 0, 0.9, "chance that such a copy does merge") \
    X(copy, filled_rows_per_ns, 0.01, 10000, "rows outside their tensor that the chip fills in") \
    X(copy, bank_share, 0, 1, "a copy's use of the shared memory banks, over a warp's for the same bytes") \
    X(copy, queue_depth, 1, 32, "copies that the engine can have waiting") \
    X(mbarrier, test_cycles, 0, 1000, "a test of a phase that has ended") \
    X(mbarrier, wake_cycles, 0, 1000, "from a phase's end until a warp that waited goes on") \
    X(cluster, latency_cycles, 0, 5000, "added to an access by its being in another block's shared memory") \
    X(cluster, link_bytes, 1, 512, "bytes a cycle between one SM and the others' shared memory") \
    X(cluster, signal_cycles, 0, 5000, "an arrival's way to another block's mbarrier") \
    X(cluster, barrier_cycles, 0, 5000, "from the last arrival at a cluster's barrier to the release") \
    X(power, tensor_clock, 0.5, 1, "share of the clock that a kernel keeps if it uses tensor cores, other than for FP64") \
    X(power, zeros_load, 0, 1, "the tensor cores' load when their operands are zeros; with both signs it is 1") \
    X(power, one_sign_load, 0, 1, "the same when the operands are of one sign") \
    X(power, burst_load, 0, 1, "the load, times the share of the time that it lasts, above which a burst slows") \
    X(power, burst_slope, 0, 0.9, "share of the clock lost for each unit of load above that") \
    X(power, sustained_load, 0, 1, "the load above which a run of seconds meets the power limit") \
    X(power, sustained_slope, 0, 0.9, "share of the clock that it loses for each unit of load above that")
/* clang-format on */

/* Each scheduler has one of each. A unit that the SM shares has a longer interval instead. */
#define WS_PIPES(X)                                                                                \
    X(NONE, none)                                                                                  \
    X(FMA, fma)                                                                                    \
    X(FMA_LITE, fmalite)                                                                           \
    X(ALU, alu)                                                                                    \
    X(FP16, fp16)                                                                                  \
    X(FP64, fp64)                                                                                  \
    X(XU, xu)                                                                                      \
    X(TENSOR, tensor)                                                                              \
    X(UNIFORM, uniform)                                                                            \
    X(CBU, cbu)                                                                                    \
    X(ADU, adu)                                                                                    \
    X(LSU, lsu)                                                                                    \
    X(TEX, tex)

enum ws_pipe {
#define WS_AS_ENUM(id, name) WS_PIPE_##id,
    WS_PIPES(WS_AS_ENUM)
#undef WS_AS_ENUM
        WS_PIPE_COUNT
};

/* "classes.NAME.*" */
struct ws_class_timing {
    enum ws_pipe pipe, second_pipe;   /* the second serves when the first is busy */
    double interval, second_interval; /* cycles for which a warp instruction holds each */
    double latency;
    double slots; /* issue slots that it takes */
    double hold;  /* cycles after those in which the scheduler stands still, stall counts too */
    double count; /* in substitute code: dependent instructions that one of this class becomes */
};

/* "issue.policy" */
enum ws_issue_policy {
    WS_ISSUE_OLDEST_BLOCK, /* "oldest_block": an older block wins; its warps take turns */
    WS_ISSUE_ROUND_ROBIN,  /* "round_robin": the warp that has waited longest */
    WS_ISSUE_GREEDY_OLDEST /* "greedy_oldest": the same warp while it can, then the oldest */
};

/* "l1.coalescing" */
enum ws_coalescing {
    WS_COALESCE_HALF_WARP, /* "half_warp": compute capability 1.3 */
    WS_COALESCE_SPLIT,     /* "split": 8-byte accesses by half-warps, 16-byte by quarters */
    WS_COALESCE_SECTORS    /* "sectors": one transaction for each distinct sector of the warp */
};

/* "shared.rule" */
enum ws_bank_rule {
    WS_BANKS_HALF_WARP, /* "half_warp": compute capability 1.3 */
    WS_BANKS_FERMI,     /* "fermi" */
    WS_BANKS_KEPLER,    /* "kepler": 8-byte banks */
    WS_BANKS_MAXWELL    /* "maxwell": and every later chip */
};

struct ws_timing {
#define WS_AS_MEMBER(group, name, least, most, meaning) double group##_##name;
    WS_TIMING_FIELDS(WS_AS_MEMBER)
#undef WS_AS_MEMBER
    struct ws_class_timing classes[WS_CLASS_COUNT];
    enum ws_issue_policy issue_policy;
    enum ws_coalescing coalescing;
    enum ws_bank_rule bank_rule;
};

#endif
