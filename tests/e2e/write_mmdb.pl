# Writes a small database with MaxMind's own writer, to the file named.
use strict;
use warnings;
use MaxMind::DB::Writer::Tree;

my %types = (
    country => 'map', iso_code => 'utf8_string',
    autonomous_system_number => 'uint32', autonomous_system_organization => 'utf8_string',
);
my $tree = MaxMind::DB::Writer::Tree->new(
    ip_version => 6, record_size => 24, database_type => 'Test', languages => ['en'], description => { en => 'Test' },
    remove_reserved_networks => 0, map_key_type_callback => sub { $types{ $_[0] } },
);
$tree->insert_network( '192.0.2.0/24',
    { country => { iso_code => 'PT' }, autonomous_system_number => 64500, autonomous_system_organization => 'Example Net' } );
$tree->insert_network( '2001:db8::/32', { country => { iso_code => 'FI' } } );
open my $file, '>:raw', $ARGV[0] or die $!;
$tree->write_tree($file);
