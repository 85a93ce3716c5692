<?xml version="1.0" encoding="utf-8"?>
<opml version="2.0">
<head><title>{{ title }}</title></head>
<body>
{% for folder, feeds in folders.items() %}
<outline text="{{ folder }}">
{% for name, path in feeds %}
  <outline type="rss" text="{{ name }}" xmlUrl="{{ base }}/{{ path }}.xml" htmlUrl="{{ base }}/"/>
{% endfor %}
</outline>
{% endfor %}
</body>
</opml>
