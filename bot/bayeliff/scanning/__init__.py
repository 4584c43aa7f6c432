"""From a post to a judgement: exemptions, labels, phrases, the score and split messages."""
