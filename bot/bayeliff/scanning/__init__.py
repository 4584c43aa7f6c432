"""From a post to a judgement: labels, phrases, the score, split messages, crowds and names."""
