// What the peers need: the launch of a plain kernel, and CLBlast's tuning.

#include <algorithm>
#include <bit>
#include <sstream>

#include "bench.hpp"

namespace {

// The best that the tuners of CLBlast 1.5.3 found for half precision on Intel's CPU runtime, on an AMD Zen 3. The
// larger searches were cut short, and that for convgemm found nothing better than its defaults. The direct product was
// five times slower than the other, so only tiny ones take it.
const char *const TUNINGS[] = {
    "Xaxpy VW=4 WGS=1024 WPT=4",
    "Xdot WGS1=256 WGS2=32",
    "Xgemv WGS1=256 WPT1=1",
    "XgemvFast VW2=2 WGS2=256 WPT2=2",
    "XgemvFastRot VW3=8 WGS3=16 WPT3=8",
    "Xger WGS1=64 WGS2=1 WPT=4",
    "Padtranspose PADTRA_PAD=1 PADTRA_TILE=8 PADTRA_WPT=4",
    "Xgemm GEMMK=0 KREG=1 KWG=32 KWI=2 MDIMA=8 MDIMC=32 MWG=32 NDIMB=16 NDIMC=8 NWG=128 SA=1 SB=1 STRM=1 STRN=0 VWM=1 "
    "VWN=2",
    "XgemmDirect KWID=2 MDIMAD=16 MDIMCD=8 NDIMBD=8 NDIMCD=16 PADA=0 PADB=0 VWMD=1 VWND=1 WGD=16",
    "GemmRoutine XGEMM_MIN_INDIRECT_SIZE=96",
};

}  // namespace

void tune_clblast(const Machine &d) {
    for (const char *tuning : TUNINGS) {
        std::istringstream words(tuning);
        std::string kernel;
        words >> kernel;
        std::vector<std::string> names;
        std::vector<size_t> values;
        for (std::string name; std::getline(words >> std::ws, name, '=');) {
            names.push_back(name);
            words >> values.emplace_back();
        }
        std::vector<const char *> texts;
        for (const std::string &name : names) texts.push_back(name.c_str());
        check(SYMBOL(d.clblast, CLBlastOverrideParameters)(d.device, kernel.c_str(), CLBlastPrecisionHalf, texts.size(),
                                                           texts.data(), values.data()),
              tuning);
    }
}

Work plain(Machine &d, const Shape &s, const std::string &routine, Grid grid, const std::string &expression) {
    // A wide map takes sixteen elements at a time.
    const bool wide = routine == "wide map";
    const std::string name = wide ? "map" : routine;
    const std::string defines =
        format("#define ROUTINE %s\n#define FOR_%s\n#define WIDE %d\n", name.c_str(), name.c_str(), wide) +
        format("#define COL %d\n#define TA %d\n#define TB %d\n", s.by_columns, s.trans_a, s.trans_b) +
        format("#define LOWER %d\n#define RIGHT %d\n#define HAS_INC %d\n", s.lower, s.right, s.inc != 1) +
        "#define EXPRESSION " + expression + "\n";
    // Groups as large as still leave each core some.
    const size_t width = grid[0], per_core = grid[0] * grid[1] * grid[2] / (4 * d.compute_units);
    const size_t group = std::bit_floor(std::clamp<size_t>(std::min(width, per_core), 1, 256));
    grid[0] = (width + group - 1) / group * group;
    const std::vector<cl_long> numbers = {cl_long(s.m), cl_long(s.n),    cl_long(s.k),  cl_long(s.offset),
                                          s.inc,        cl_long(s.taps), cl_long(width)};
    return [=, &d, launch = Work()]() mutable {
        if (!launch) launch = d.launch(d.kernel("plain.cl", "plain", defines), grid, group, {d.x, d.y, d.z}, numbers);
        launch();
    };
}
