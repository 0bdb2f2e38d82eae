Feature: Orders

  Scenario: Searching by customer
    Given the list of orders
    When I search for "flor"
    Then I see "40 orders"
