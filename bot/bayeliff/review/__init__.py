"""From a judgement to cases, cards, verdicts and actions."""
