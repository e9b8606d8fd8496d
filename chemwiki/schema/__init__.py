"""What the wiki's templates, forms and properties say about a topic."""
