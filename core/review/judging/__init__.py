"""Has a model judge the memory: what is said twice, what conflicts, and what deserves to be permanent."""
