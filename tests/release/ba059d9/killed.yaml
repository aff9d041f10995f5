{"encoder": {"name": "bigru", "embedding": 12, "hidden": 8, "min_count": 1}, "loggers": [], "training": {"epochs": 12, "batch_size": 8, "learning_rate": 0.02, "checkpoint_minutes": 0}}
