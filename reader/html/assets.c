#include "reader/html/assets.h"

#define ASSET(name, path) \
    __asm__(".pushsection .rodata\n.globl " #name "\n" #name ":\n.incbin \"" SOURCE_DIR "/" path \
            "\"\n.byte 0\n.popsection")

ASSET(asset_page_css, "reader/html/page.css");
ASSET(asset_page_js, "reader/html/page.js");
ASSET(asset_uplot_css, "vendor/uplot/uPlot.min.css");
ASSET(asset_uplot_js, "vendor/uplot/uPlot.iife.min.js");
ASSET(asset_uplot_licence, "vendor/uplot/LICENSE");
