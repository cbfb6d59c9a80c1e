"""Jobs that run PyTorch's own kernels, and those that torch.compile makes."""

from typing import Any

import torch
import torch.nn.functional as F
from jobs import Job, JobSet, M, bf16, both_ways, f16, f64, job, real, whole


def adam(count: int, size: int, **options: bool) -> Job:
    weights = [real(size, grad=True) for _ in range(count)]
    for weight in weights:
        weight.grad = real(size)
    return torch.optim.AdamW(weights, **options).step


def graphed(work: Job) -> Job:
    work()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        work()
    return lambda: (graph.replay(), work)


def rms_norm(x: Any, weight: Any) -> Any:
    return x * torch.rsqrt(x.float().pow(2).mean(-1, keepdim=True) + 1e-6).to(x.dtype) * weight


def rotary(x: Any, angle: Any) -> Any:
    a, b = x.chunk(2, -1)
    return torch.cat([a * angle.cos() - b * angle.sin(), a * angle.sin() + b * angle.cos()], -1)


def stencil(u: Any) -> Any:
    return 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])


def swiglu(x: Any) -> Any:
    gate, value = x.chunk(2, -1)
    return F.silu(gate) * value


def huber(x: Any, y: Any) -> Any:
    gap = (x - y).abs()
    return torch.where(gap < 1, 0.5 * gap * gap, gap - 0.5).mean()


def momentum(count: int, size: int) -> Job:
    weights = [real(size, grad=True) for _ in range(count)]
    for weight in weights:
        weight.grad = real(size)
    return torch.optim.SGD(weights, lr=0.01, momentum=0.9, foreach=True).step


# The model's faults were looked for in these.
STUDIED: JobSet = {
    "add": lambda: job(torch.add, real(32 * M), real(32 * M)),
    "chain": lambda: job(lambda x: (x * 2 + 1).relu().sigmoid() * x, real(2 * M)),
    "gelu": lambda: both_ways(F.gelu, real(4096, 3072, dtype=bf16, grad=True)),
    "broadcast": lambda: job(torch.add, real(4096, 2048), real(2048)),
    "transpose": lambda: job(lambda x: x.t().contiguous(), real(4096, 4096)),
    "strided": lambda: job(lambda x: x[:, ::4].contiguous(), real(4096, 8192)),
    "tiny": lambda: job(lambda x: [x.add(i).sum() for i in range(4)], real(1000)),
    "sum": lambda: job(torch.sum, real(32 * M)),
    "row-sum": lambda: job(torch.sum, real(8192, 2048), 1),
    "column-sum": lambda: job(torch.sum, real(8192, 2048), 0),
    "softmax": lambda: both_ways(lambda x: x.softmax(-1), real(8192, 1024, grad=True)),
    "layer-norm": lambda: both_ways(
        lambda x, w, b: F.layer_norm(x, (768,), w, b),
        real(8192, 768, grad=True),
        real(768, grad=True),
        real(768, grad=True),
    ),
    "embedding": lambda: both_ways(F.embedding, whole(30000, 8192), real(30000, 512, grad=True)),
    "index": lambda: job(lambda x, i: x[i], real(16 * M), whole(16 * M, M // 4)),
    "scatter-add": lambda: job(torch.scatter_add, real(M), 0, whole(M, M // 4), real(M // 4)),
    "cumsum": lambda: job(torch.cumsum, real(16 * M), 0),
    "sort": lambda: job(torch.sort, real(M // 4)),
    "row-sort": lambda: job(torch.sort, real(512, 512)),
    "topk": lambda: job(torch.topk, real(64, 4096), 16),
    "adam": lambda: adam(12, M, foreach=True),
    "dropout": lambda: job(F.dropout, real(16 * M), 0.1),
    "graph": lambda: graphed(job(lambda x: (x + 1).tanh().sum(1), real(2048, 2048))),
    "few-rows": lambda: job(lambda x: (x.sum(1), x.softmax(1), x.max(1)), real(24, 200000)),
    "narrow-columns": lambda: job(torch.mean, real(100000, 96), 0),
    "column-cumsum": lambda: job(torch.cumsum, real(1024, 8192), 0),
    "long-softmax": lambda: both_ways(lambda x: x.log_softmax(-1), real(512, 50000, grad=True)),
    "channels-last": lambda: job(
        lambda x: x.contiguous(memory_format=torch.channels_last), real(32, 96, 56, 56, dtype=f16)
    ),
    "pad-flip": lambda: job(lambda x: F.pad(x, (3, 3, 1, 1)).flip(1).triu(), real(3000, 3000)),
    "average-pool": lambda: both_ways(
        lambda x: F.avg_pool2d(x, 2), real(32, 64, 64, 64, grad=True)
    ),
    "masked": lambda: job(lambda x, m: (x.masked_fill(m, 0), x[m]), real(2 * M), real(2 * M) > 0),
    "histogram": lambda: job(torch.bincount, whole(1000, M // 4)),
    "power": lambda: job(lambda x: x.abs().pow(1.7).erf().sin(), real(6 * M)),
    "compiled-norm": lambda: job(
        torch.compile(rms_norm), real(8192, 4096, dtype=bf16), real(4096, dtype=bf16)
    ),
    "compiled-softmax": lambda: job(torch.compile(lambda x: (x / 8).softmax(-1)), real(16384, 512)),
    "addcmul": lambda: job(torch.addcmul, real(12 * M), real(12 * M), real(12 * M)),
    "silu-gate": lambda: job(
        lambda a, b: F.silu(a) * b, real(2048, 11008, dtype=bf16), real(2048, 11008, dtype=bf16)
    ),
    "where": lambda: job(lambda x, y: torch.where(x > 0, x, y), real(10 * M), real(10 * M)),
    "cast": lambda: job(lambda x: x.to(bf16).to(f16).float(), real(24 * M)),
    "exp-double": lambda: job(lambda x: x.exp().log1p(), real(8 * M, dtype=f64)),
    "outer": lambda: job(torch.mul, real(4096, 1), real(1, 6144)),
    "permute": lambda: job(
        lambda x: x.permute(0, 2, 1, 3).contiguous(), real(16, 1024, 16, 64, dtype=f16)
    ),
    "cat": lambda: job(torch.cat, [real(4096, 1024) for _ in range(4)], 1),
    "rotary": lambda: job(rotary, real(8, 16, 1024, 128), real(1024, 64)),
    "stencil": lambda: job(stencil, real(3072, 3072)),
    "mean-var": lambda: job(torch.var_mean, real(4096, 4096), 1),
    "amax-columns": lambda: job(torch.amax, real(16384, 768, dtype=f16), 0),
    "argmax": lambda: job(torch.argmax, real(256, 50257), 1),
    "norm": lambda: job(torch.linalg.vector_norm, real(48 * M, dtype=bf16)),
    "cross-entropy": lambda: both_ways(
        F.cross_entropy, real(1024, 32000, grad=True), whole(32000, 1024)
    ),
    "group-norm": lambda: job(F.group_norm, real(16, 256, 56, 56), 32),
    "batch-norm": lambda: job(torch.batch_norm_stats, real(64, 128, 28, 28), 1e-5),
    "rms-norm": lambda: job(F.rms_norm, real(4096, 4096, dtype=bf16), (4096,)),
    "max-pool": lambda: job(F.max_pool2d, real(32, 64, 56, 56), 3, 2),
    "upsample": lambda: job(
        lambda x: F.interpolate(x, scale_factor=2, mode="bilinear"), real(8, 32, 128, 128)
    ),
    "index-select": lambda: job(torch.index_select, real(100000, 256), 0, whole(100000, 40000)),
    "gather": lambda: job(torch.gather, real(2048, 8192), 1, whole(8192, 2048, 64)),
    "index-add": lambda: job(
        torch.index_add, real(20000, 128), 0, whole(20000, 60000), real(60000, 128)
    ),
    "nonzero": lambda: job(torch.nonzero, real(4 * M) > 1),
    "row-cumsum": lambda: job(torch.cumsum, real(4096, 2048), 1),
    "argsort": lambda: job(torch.argsort, whole(1 << 16, 200000, dtype=torch.int32)),
    "fused-adam": lambda: adam(20, M, fused=True),
    "compiled-gate": lambda: job(
        torch.compile(lambda a, b: F.gelu(a) * b),
        real(4096, 8192, dtype=f16),
        real(4096, 8192, dtype=f16),
    ),
    "compiled-stencil": lambda: job(torch.compile(stencil), real(4096, 4096)),
    "compiled-layer-norm": lambda: job(
        torch.compile(lambda x, r: F.layer_norm(x + r, (1024,))),
        real(16384, 1024),
        real(16384, 1024),
    ),
    "sigmoid-back": lambda: both_ways(torch.sigmoid, real(10 * M, grad=True)),
    "softplus": lambda: job(lambda x: (F.softplus(x), F.elu(x), F.mish(x)), real(6 * M)),
    "div-zeros": lambda: job(lambda x, y: (x / y, x.sqrt()), real(6 * M).relu(), real(6 * M)),
    "int-div": lambda: job(lambda x: (x // 7, x % 13, x & 5), whole(1000, 4 * M)),
    "complex": lambda: job(lambda x: (x * x).abs(), real(4 * M, dtype=torch.complex64)),
    "promote": lambda: job(torch.add, real(8 * M, dtype=f16), real(8 * M)),
    "rand": lambda: job(lambda x: (x.normal_(), x.uniform_(), x.bernoulli_(0.3)), real(12 * M)),
    "arange": lambda: job(
        lambda: (
            torch.arange(8 * M, device="cuda"),
            torch.linspace(0, 1, 8 * M, device="cuda"),
            torch.eye(3000, device="cuda"),
        )
    ),
    "stack": lambda: job(lambda a, b: torch.stack([a, b], -1), real(5 * M), real(5 * M)),
    "unfold": lambda: job(lambda x: F.unfold(x, 3, padding=1), real(1, 64, 128, 128)),
    "shuffle": lambda: job(F.pixel_shuffle, real(8, 64, 128, 128), 2),
    "reflect": lambda: job(
        lambda x: F.pad(x, (2, 2, 2, 2), mode="reflect"), real(16, 32, 120, 120)
    ),
    "nearest": lambda: both_ways(
        lambda x: F.interpolate(x, scale_factor=2), real(8, 64, 64, 64, grad=True)
    ),
    "adaptive": lambda: job(F.adaptive_avg_pool2d, real(32, 128, 28, 28), 7),
    "pool-back": lambda: both_ways(lambda x: F.max_pool2d(x, 2), real(32, 32, 64, 64, grad=True)),
    "slice-set": lambda: job(
        lambda x, y: x[:, 100:1900].copy_(y), real(6000, 2048), real(6000, 1800)
    ),
    "diag": lambda: job(lambda x: (x.diagonal().sum(), x.tril()), real(3500, 3500)),
    "prod": lambda: job(torch.prod, real(9000, 700), 1),
    "tiny-rows": lambda: job(lambda x: (x.sum(1), x.amax(1)), real(1000000, 8)),
    "count": lambda: job(torch.count_nonzero, real(14 * M)),
    "argmin-col": lambda: job(torch.argmin, real(3000, 3000), 0),
    "sum-double": lambda: job(torch.sum, real(3000, 2500, dtype=f64), 1),
    "cummax": lambda: job(torch.cummax, real(2000, 1500), 1),
    "cumprod": lambda: job(torch.cumprod, real(300, 40000), 0),
    "median": lambda: job(torch.median, real(200, 1500), 1),
    "softmax-0": lambda: job(torch.softmax, real(32, 21, 128, 128), 1),
    "softmax-4k": lambda: job(torch.softmax, real(2000, 4096), 1),
    "bn-eval": lambda: job(
        lambda x, m, v: torch.native_batch_norm(x, m, m, m, v, False, 0.1, 1e-5),
        real(32, 64, 56, 56),
        real(64),
        real(64).abs(),
    ),
    "bn-last": lambda: job(
        lambda x: torch.batch_norm_stats(x, 1e-5),
        real(32, 128, 28, 28).contiguous(memory_format=torch.channels_last),
    ),
    "gn-back": lambda: both_ways(lambda x: F.group_norm(x, 8), real(8, 128, 64, 64, grad=True)),
    "mse": lambda: both_ways(F.mse_loss, real(6 * M, grad=True), real(6 * M)),
    "bce": lambda: job(F.binary_cross_entropy_with_logits, real(4 * M), real(4 * M).sigmoid()),
    "take": lambda: job(torch.take, real(2 * M), whole(2 * M, 300000)),
    "scatter": lambda: job(
        torch.scatter, real(2000, 2000), 1, whole(2000, 2000, 100), real(2000, 100)
    ),
    "index-put": lambda: job(
        lambda x, i, v: x.index_put_((i,), v), real(50000, 64), whole(50000, 30000), real(30000, 64)
    ),
    "index-fill": lambda: job(
        lambda x, i: x.index_fill_(1, i, 0), real(4000, 4000), whole(4000, 300)
    ),
    "rows": lambda: job(lambda x, i: x[i], real(40000, 512, dtype=f16), whole(40000, 20000)),
    "interleave": lambda: job(lambda x: x.repeat_interleave(3, 0), real(4000, 1024)),
    "histc": lambda: job(lambda x: torch.histc(x, 100, -4, 4), real(M // 2)),
    "unique": lambda: job(torch.unique, whole(5000, 150000, dtype=torch.int32)),
    "randperm": lambda: job(lambda: torch.randperm(200000, device="cuda")),
    "sort-short": lambda: job(torch.sort, real(8000, 24)),
    "grid": lambda: job(
        lambda x, g: F.grid_sample(x, g, align_corners=False),
        real(4, 16, 128, 128),
        real(4, 128, 128, 2).tanh(),
    ),
    "cdist": lambda: job(lambda x: torch.cdist(x, x, 1), real(500, 64)),
    "clip-norm": lambda: job(torch._foreach_norm, [real(700000) for _ in range(20)]),
    "depthwise": lambda: job(
        lambda x, w: torch.ops.aten._conv_depthwise2d(x, w, (3, 3), None, (1, 1), (1, 1), (1, 1)),
        real(16, 64, 56, 56),
        real(64, 1, 3, 3),
    ),
    "compiled-colsum": lambda: job(torch.compile(lambda x: (x * x).sum(0)), real(8000, 2000)),
    "compiled-transpose": lambda: job(
        torch.compile(lambda x, y: x.t() + y), real(3000, 3000), real(3000, 3000)
    ),
    "compiled-gather": lambda: job(
        torch.compile(lambda x, i: x[i].tanh()), real(30000, 256), whole(30000, 30000)
    ),
    "compiled-var": lambda: job(torch.compile(lambda x: x.var(1)), real(100000, 128)),
    "compiled-cumsum": lambda: job(torch.compile(lambda x: x.exp().cumsum(1)), real(8000, 1024)),
    "compiled-pool": lambda: job(
        torch.compile(lambda x: F.max_pool2d(x.relu(), 2)), real(32, 64, 64, 64)
    ),
    "lerp": lambda: job(torch.lerp, real(20 * M, dtype=f16), real(20 * M, dtype=f16), 0.3),
    "clamp-round": lambda: job(lambda x: (x / 0.02).round().clamp(-128, 127).char(), real(5 * M)),
    "hypot-angle": lambda: job(lambda x, y: (x.hypot(y), x.atan2(y)), real(9 * M), real(9 * M)),
    "bias-relu": lambda: job(
        lambda x, b: (x + b).relu(), real(64, 128, 28, 28, dtype=bf16), real(128, 1, 1, dtype=bf16)
    ),
    "swiglu": lambda: job(swiglu, real(3000, 8192, dtype=bf16)),
    "roll-repeat": lambda: job(lambda x: x.roll(5, 1).repeat(2, 1), real(2500, 2000)),
    "momentum": lambda: momentum(30, 600000),
    "huber": lambda: job(huber, real(7 * M), real(7 * M)),
    "log-sum-exp": lambda: job(torch.logsumexp, real(2048, 12000), 1),
    "channel-mean": lambda: job(torch.mean, real(48, 192, 40, 40), (0, 2, 3)),
    "column-std": lambda: job(torch.std, real(12000, 1536), 0),
    "extremes": lambda: job(lambda x: (x.aminmax(), (x > 4).any()), real(28 * M)),
    "row-norm": lambda: job(F.normalize, real(50000, 384)),
    "middle-sum": lambda: job(torch.sum, real(256, 48, 2048, dtype=f16), 1),
    "wide-layer-norm": lambda: both_ways(
        lambda x, w: F.layer_norm(x, (2560,), w),
        real(6000, 2560, dtype=bf16, grad=True),
        real(2560, dtype=bf16, grad=True),
    ),
    "short-softmax": lambda: job(torch.softmax, real(24, 12, 384, 384, dtype=f16), -1),
    "instance-norm": lambda: job(
        lambda x: torch.native_batch_norm(x, None, None, None, None, True, 0.1, 1e-5),
        real(1, 1024, 120, 120),
    ),
    "embedding-bag": lambda: job(F.embedding_bag, whole(200000, 4096, 20), real(200000, 128)),
    "index-copy": lambda: job(
        torch.index_copy,
        real(30000, 768),
        0,
        torch.randperm(30000, device="cuda")[:9000],
        real(9000, 768),
    ),
    "index-columns": lambda: job(lambda x, i: x[:, i], real(3000, 6000), whole(6000, 1500)),
    "one-hot": lambda: job(F.one_hot, whole(1000, 12000), 1000),
    "bucketize": lambda: job(torch.bucketize, real(M), torch.linspace(-3, 3, 500, device="cuda")),
    "long-cumsum": lambda: job(torch.cumsum, whole(100, 6 * M), 0),
    "sort-halves": lambda: job(torch.sort, real(900000, dtype=f16)),
    "sort-rows": lambda: job(torch.sort, real(300, 2000)),
    "top-rows": lambda: job(torch.topk, real(1000, 800), 5),
    "compiled-swiglu": lambda: job(torch.compile(swiglu), real(6000, 8192, dtype=bf16)),
    "compiled-huber": lambda: job(torch.compile(huber), real(18 * M), real(18 * M)),
    "compiled-rotary": lambda: job(torch.compile(rotary), real(4, 32, 2048, 96), real(2048, 48)),
    "compiled-log-softmax": lambda: job(
        torch.compile(lambda x: x.log_softmax(-1)), real(3000, 9000, dtype=bf16)
    ),
}

# Nothing may be fitted to these.
FRESH: JobSet = {
    "log-sigmoid": lambda: job(F.logsigmoid, real(7 * M, dtype=f16)),
    "hard-swish": lambda: both_ways(F.hardswish, real(32, 96, 56, 56, dtype=f16, grad=True)),
    "prelu": lambda: job(F.prelu, real(16, 128, 64, 64), real(128)),
    "gamma": lambda: job(lambda x: (x.abs().lgamma(), x.abs().digamma()), real(3 * M)),
    "remainder": lambda: job(torch.remainder, real(6 * M), real(6 * M)),
    "flip-rows": lambda: job(torch.flip, real(5000, 3000), (0,)),
    "cat-columns": lambda: job(torch.cat, [real(20000, 100), real(20000, 333), real(20000, 7)], 1),
    "swap-last": lambda: job(
        lambda x: x.transpose(1, 2).contiguous(), real(64, 200, 768, dtype=bf16)
    ),
    "kron": lambda: job(torch.kron, real(60, 60), real(50, 50)),
    "glu": lambda: both_ways(F.glu, real(4000, 2048, grad=True)),
    "bias-gradient": lambda: job(torch.sum, real(16384, 3072, dtype=bf16), 0),
    "column-var": lambda: job(torch.var, real(50000, 256), 0),
    "column-max": lambda: job(torch.max, real(6000, 1000), 0),
    "pixel-sum": lambda: job(torch.sum, real(16, 3, 512, 512), 1),
    "plane-mean": lambda: job(torch.mean, real(128, 512, 7, 7), (2, 3)),
    "all-close": lambda: job(lambda x, y: torch.isclose(x, y).all(), real(3 * M), real(3 * M)),
    "nan-sum": lambda: job(torch.nansum, real(700, 30000), 1),
    "row-l1": lambda: job(torch.linalg.vector_norm, real(300000, 48), 1, 1),
    "log-cumsum": lambda: job(torch.logcumsumexp, real(1000, 3000), 1),
    "batch-norm-training": lambda: both_ways(
        lambda x: torch.native_batch_norm(x, None, None, None, None, True, 0.1, 1e-5)[0],
        real(32, 256, 14, 14, grad=True),
    ),
    "narrow-layer-norm": lambda: job(F.layer_norm, real(100000, 96), (96,)),
    "rms-backward": lambda: both_ways(
        lambda x, w: F.rms_norm(x, (2048,), w), real(4096, 2048, grad=True), real(2048, grad=True)
    ),
    "odd-softmax": lambda: both_ways(lambda x: x.softmax(-1), real(3000, 3001, grad=True)),
    "cosine": lambda: job(F.cosine_similarity, real(20000, 300), real(20000, 300)),
    "nll": lambda: job(F.nll_loss, real(8, 20, 128, 128), whole(20, 8, 128, 128)),
    "gather-rows": lambda: job(torch.gather, real(5000, 1000), 0, whole(5000, 300, 1000)),
    "scatter-max": lambda: job(
        torch.scatter_reduce, real(100000), 0, whole(100000, 400000), real(400000), "amax"
    ),
    "masked-scatter": lambda: job(
        torch.masked_scatter, real(2 * M), real(2 * M) > 0.5, real(2 * M)
    ),
    "select-columns": lambda: job(torch.index_select, real(4000, 4000), 1, whole(4000, 500)),
    "search-sorted": lambda: job(torch.searchsorted, real(M).sort()[0], real(200000)),
    "sort-columns": lambda: job(torch.sort, real(1000, 600), 0),
    "sort-longs": lambda: job(torch.sort, whole(1 << 40, 300000)),
    "top-long": lambda: job(torch.topk, real(8, 120000), 50),
    "kth": lambda: job(torch.kthvalue, real(500, 900), 100),
    "compiled-adam": lambda: job(
        torch.compile(lambda p, g, v: p - g / ((0.9 * v + g * g).sqrt() + 1e-8)),
        real(9 * M),
        real(9 * M),
        real(9 * M).abs(),
    ),
    "compiled-group-norm": lambda: job(
        torch.compile(lambda x: F.silu(F.group_norm(x, 32))), real(8, 320, 64, 64, dtype=f16)
    ),
    "compiled-loss": lambda: job(
        torch.compile(F.cross_entropy), real(2048, 20000), whole(20000, 2048)
    ),
    "compiled-cat": lambda: job(
        torch.compile(lambda a, b: torch.cat([a.sin(), b.cos()], 1)),
        real(9000, 700),
        real(9000, 500),
    ),
    "addcdiv": lambda: job(torch.addcdiv, real(9 * M), real(9 * M), real(9 * M)),
    "leaky": lambda: both_ways(F.leaky_relu, real(24 * M, dtype=bf16, grad=True)),
    "tanh-gelu": lambda: job(
        lambda x: 0.5 * x * (1 + (0.8 * (x + 0.04 * x**3)).tanh()), real(3072, 2048)
    ),
    "scale-rows": lambda: job(torch.mul, real(9000, 1536, dtype=f16), real(9000, 1, dtype=f16)),
    "sine-double": lambda: job(lambda x: x.sin() * x.cos(), real(5 * M, dtype=f64)),
    "split-heads": lambda: job(lambda x: x[..., :1024].reshape(-1, 64).clone(), real(8, 900, 3072)),
    "causal-mask": lambda: job(torch.masked_fill, real(48, 512, 512), real(512, 512) > 0, -1e9),
    "decay": lambda: job(torch._foreach_mul_, [real(450000) for _ in range(48)], 0.999),
    "total-half": lambda: job(torch.sum, real(60 * M, dtype=f16)),
    "row-min": lambda: job(torch.min, real(10000, 1800), 1),
    "column-mean": lambda: job(torch.mean, real(7000, 4096), 0),
    "channel-std": lambda: job(torch.std, real(24, 80, 64, 64), (0, 2, 3)),
    "squared-distance": lambda: job(
        lambda x, y: (x - y).square().sum(1), real(30000, 256), real(256)
    ),
    "column-norm": lambda: job(torch.linalg.vector_norm, real(20000, 640, dtype=bf16), 2, 0),
    "layer-norm-half": lambda: job(F.layer_norm, real(12000, 1280, dtype=f16), (1280,)),
    "few-groups": lambda: job(F.group_norm, real(64, 96, 32, 32, dtype=f16), 12),
    "attention-softmax": lambda: both_ways(lambda x: x.softmax(-1), real(64, 256, 640, grad=True)),
    "class-log-softmax": lambda: job(torch.log_softmax, real(900, 21000, dtype=bf16), -1),
    "token-embedding": lambda: job(
        F.embedding, whole(50000, 16, 700), real(50000, 1024, dtype=bf16)
    ),
    "pick": lambda: job(
        lambda x, r, c: x[r, c], real(3000, 3000), whole(3000, 250000), whole(3000, 250000)
    ),
    "along": lambda: job(torch.take_along_dim, real(6000, 600), whole(600, 6000, 64), 1),
    "segment-add": lambda: job(
        torch.index_add, real(8000, 512), 0, whole(8000, 16000), real(16000, 512)
    ),
    "short-cumsum": lambda: job(torch.cumsum, real(30000, 300), 1),
    "sort-floats": lambda: job(torch.sort, real(600000)),
    "argsort-rows": lambda: job(torch.argsort, real(2500, 200)),
    "top-logits": lambda: job(torch.topk, real(128, 6000), 40),
    "compiled-residual": lambda: job(
        torch.compile(lambda x, r, b: r + F.relu(x + b)),
        real(12000, 2048),
        real(12000, 2048),
        real(2048),
    ),
    "compiled-normalise": lambda: job(torch.compile(F.normalize), real(40000, 640, dtype=f16)),
    "compiled-masked-softmax": lambda: job(
        torch.compile(lambda x, m: (x + m).softmax(-1)), real(40, 768, 768), real(768, 768)
    ),
    "compiled-moments": lambda: job(
        torch.compile(lambda x: (x.mean(0), x.amax(0))), real(14000, 1200)
    ),
}
