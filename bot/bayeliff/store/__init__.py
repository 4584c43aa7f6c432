"""All SQL: numbered migrations, and one small module for each group of tables."""
