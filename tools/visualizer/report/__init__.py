"""The report on runs and studies. Each module but `page` and `charts` makes one kind of card."""
