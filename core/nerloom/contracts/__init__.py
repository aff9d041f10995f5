"""What a plugin describes and implements. Plugins import these from `nerloom.api`."""
