<collection><source>notes</source><date>2020</date><key>k</key>
<document><id>1</id><passage><infon key="type">title</infon><offset>0</offset><text>No gout.</text>
<annotation id="a"><infon key="type">Disease</infon><infon key="MESH">D006073</infon>
<infon key="annotator">one</infon><location offset="3" length="4"/><text>gout</text></annotation>
<relation id="r"><node refid="a" role="theme"/></relation></passage></document></collection>
