/* Elements picked out of a plot, each run with a tag, such as the lanes of one phase. */
#pragma once

typedef struct TsSpotlight TsSpotlight;
