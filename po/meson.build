i18n.gettext('tilescope', preset: 'glib')
