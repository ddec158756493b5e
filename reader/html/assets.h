/* The files that the page carries inside itself. */
#pragma once

extern const char asset_page_css[], asset_page_js[];
extern const char asset_uplot_css[], asset_uplot_js[], asset_uplot_licence[];
