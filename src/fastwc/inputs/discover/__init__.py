"""Names to sources: folders, globs and archives are expanded, and each file is identified."""
