from rest_framework import serializers


class TopicSerializer(serializers.Serializer[None]):
    id = serializers.IntegerField(source="topic.pk")
    keywords = serializers.ListField(source="topic.keywords", child=serializers.CharField())
    x = serializers.FloatField(source="topic.x", help_text="Its place on the map, from 0 to 1.")
    y = serializers.FloatField(source="topic.y")
    size = serializers.IntegerField()
    kept = serializers.IntegerField()
    asked = serializers.IntegerField(help_text="The kept queries and their merged copies.")
    categories = serializers.DictField(child=serializers.IntegerField())
    fit = serializers.FloatField(help_text="How well one category covers it, from 0 to 1.")
    poor_fit = serializers.BooleanField()
