recto_module(recto_studio . PUBLIC recto_pipeline PRIVATE recto_web PkgConfig::codecs PkgConfig::httplib)
