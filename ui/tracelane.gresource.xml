<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/tracelane/Tracelane">
    <file>live-bar.ui</file>
    <file>loading-bar.ui</file>
    <file>loading-page.ui</file>
    <file>search-bar.ui</file>
    <file>shortcuts.ui</file>
    <file>style.css</file>
    <file>welcome-page.ui</file>
    <file>window.ui</file>
    <file alias="gtk/menus.ui">menus.ui</file>
  </gresource>
  <gresource prefix="/org/tracelane/Tracelane/icons/scalable/apps">
    <file>org.tracelane.Tracelane.svg</file>
  </gresource>
  <gresource prefix="/org/tracelane/Tracelane/icons/scalable/actions">
    <file>tracelane-pages-symbolic.svg</file>
    <file>tracelane-sidebar-symbolic.svg</file>
  </gresource>
</gresources>
