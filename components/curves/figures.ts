export const FIGURE_KEYS = ["determinedShare", "contrast", "ceiling", "totalDecided"] as const;
export type FigureKey = (typeof FIGURE_KEYS)[number];

export const FIGURES: Record<FigureKey, { title: string; meaning: string; help: string }> = {
  determinedShare: {
    title: "Determined share",
    meaning: "Of what the state leaves open, the share that the prefix has fixed: 0 is nothing yet, 1 is all of it.",
    help: "The determined share is the variance of q between a state's branches, less its sampling noise, over the variance of their outcomes. It runs low with few branches a state, because only mixed states are cut, so its band is nominal: it shows the sampling noise but not that bias.",
  },
  contrast: {
    title: "Contrast",
    meaning: "How far apart q lies in the branches that will end yes and those that will end no.",
    help: "The contrast is the mean q of the positive branches less that of the negative ones. It has no bias from cutting only mixed states and needs just one continuation a cut. It estimates the same thing as the determined share only when a cut's position does not depend on the reasoning's length; with cuts at fractions the two part where length foretells the outcome.",
  },
  ceiling: {
    title: "Ceiling",
    meaning: "The best within-state AUC that a monitor of the prefix could reach.",
    help: "The ceiling is the AUC of q against each branch's own outcome, within states. With few continuations q is noisy, so it is a lower bound.",
  },
  totalDecided: {
    title: "Total decided",
    meaning: "The share of all variance that the state and the prefix have fixed together.",
    help: "Total decided is V + (1 − V) D: the between-state share, plus the determined share of the rest. It inherits the determined share's low bias.",
  },
};
