"""From a case to its card, and from the card to a verdict or an action."""
