"""For people who write plugins and specs: new packages, option references and the schema."""
